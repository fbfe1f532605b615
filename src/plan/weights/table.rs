//! Every weight. They are chosen, not learnt: trained ones did worse on sources that were left out.

use super::Cost;

macro_rules! weights {
    ($(#[$doc:meta])* $kind:ident: $weight:ty { $($name:ident $value:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $kind { $($name,)* }

        impl $kind {
            pub const ALL: &[(Self, $weight)] = &[$((Self::$name, $value),)*];
        }
    };
}

weights! {
    /// A guess, on its first use in a document, on a later one, and as an echo of a sibling's.
    Price: [Cost; 3] {
        InnerQuote [105, 20, 20],
        MissingClosingQuote [97, 70, 30],
        WrongClosingQuote [90, 30, 30],
        JoinedStrings [120, 30, 30],
        BackslashBeforeQuote [80, 30, 30],
        EscapedClosingQuote [110, 40, 40],
        SeparatorInsideQuote [40, 20, 20],
        LineBreakInKey [140, 90, 90],

        NumberFormat [80, 20, 20],
        Literal [70, 20, 20],
        OddDelimiter [70, 0, 0],
        EscapedOpeningQuote [70, 0, 0],
        WrongOpeningQuote [90, 30, 30],
        MissingOpeningQuote [110, 70, 30],
        BareValue [100, 20, 20],
        BareLines [110, 50, 30],
        BareKey [100, 30, 30],
        MissingValue [100, 50, 30],
        LoneKey [130, 90, 50],

        Wrapper [80, 20, 20],
        Set [90, 30, 30],
        DoubledOpener [70, 0, 0],
        SingleCloser [80, 60, 30],
        MissingOpener [115, 80, 30],
        MissingCloser [80, 80, 30],
        WrongOpener [110, 80, 30],
        WrongCloser [90, 50, 30],
        StrayBracket [80, 80, 50],

        MissingComma [90, 15, 30],
        WrongComma [90, 20, 20],
        MissingColon [100, 40, 30],
        WrongColon [90, 20, 20],
        RepeatedKey [80, 80, 40],
        Emphasis [80, 10, 10],
        Stray [110, 70, 70],
        EscapedSpace [70, 0, 0],
        Comment [90, 30, 30],
    }
}

weights! {
    /// What the text around a guess adds to its price, or takes off.
    Cue: Cost {
        Early 10,

        InnerInKey 50,
        InnerApostrophe -20,
        InnerEndsPair -20,
        InnerReopens 30,
        InnerPairCouldEnd 10,
        InnerPairEndsMember 50,
        InnerOpensAnotherWord -20,
        InnerOpensAnother -10,
        InnerUnopened 30,
        InnerCouldEnd 70,
        InnerStartsNextMember 80,
        InnerStartsMember 30,
        InnerPrecedesElement 60,
        InnerEndsLine 30,
        InnerBeforeCloser 40,

        UnclosedBeforeOwnComma 20,
        UnclosedBeforeOwnBracket 50,
        UnclosedAfterMark 20,
        UnclosedBeforeKey 20,
        WrongQuoteEndsPair 40,
        WrongQuoteInList 20,
        JoinWithOperator -50,
        JoinAcrossLines -20,
        JoinInList 30,
        JoinAmongInnerQuotes 60,
        BackslashOutsidePath 40,
        EscapedQuoteEndsPair 40,

        NumberCouldBeItems 60,
        UnopenedAfterLostComma -50,
        UnopenedPunctuation 30,
        UnopenedSpansLines 30,
        UnopenedBeforeMark 20,
        UnopenedWordThenComma 10,
        UnopenedScalar 20,
        UnopenedScalarThenMore 20,
        BareHasSpace 10,
        BareInMarks 100,
        BareScalarsOnly 100,
        BareScalarThenBracket 40,
        BareHasComma 20,
        BareScalarThenComma 40,
        BareLikeKey 40,
        BareUnpairedQuote 70,
        BarePairedQuotes 20,
        BareLinesInProse 40,
        BareKeyManyWords 40,

        OpenerLikeSibling -10,
        OpenerUnlikeSibling 20,
        OpenerBeforeCloser 10,
        OpenerBeforeNewKey 20,
        OpenerDoubles 20,
        OpenerRepeats 40,
        CloserOfEmpty -10,
        CloserNotNeeded 20,
        WrongOpenerBeforeKey -10,
        WrongCloserIsParenthesis 30,
        StrayBracketDoubles -20,
        StrayListOpener 10,
        StrayBracketBeforeSibling 30,
        StrayBracketMergesRows 60,
        SetOfContainers 40,
        WrapperLikeCall 40,

        CommaWithinLine 16,
        CommaBeforeOddItem 10,
        CommaInsideToken 80,
        CommaAfterOpenBracket 50,
        CommaLostTogether -60,
        CommaBetweenBareLines -70,
        ColonForCommaInObject 30,
        ColonForCommaInList 70,
        ColonBeforeOddValue 30,
        ColonMoved -60,
        ColonAsCommaOrPoint 30,
        StrayWord 10,
        StrayLongWord 15,
        StrayUnit 30,
        StrayRepeatedSeparator -30,
        StrayData 30,
        StrayOpensString 80,
        StrayGoesOn -30,
        CommentForValue 20,
        CommentHoldsData 40,
    }
}

weights! {
    /// What needs no edit but is unlikely, what it costs to stop unclosed, and the text left over.
    Toll: Cost {
        UnpairedQuote 50,
        UnbalancedString 40,
        OddKey 40,
        SwallowedCloser 40,
        SwallowedMember 30,
        SwallowedMemberLine 40,
        SwallowedFence 20,
        SwallowedRestart 120,
        DroppedMarkOfString 15,
        IndentedTooLittle 70,
        IndentedTooMuch 40,
        TooDeep 200,
        PerDoublingOfDistance 1,

        // Against the schema.
        ForbiddenKey 130,
        UndeclaredKey 70,
        RepeatedKey 70,
        LackedKey 50,
        CutLacksKey 90,
        WrongContainer 90,
        WrongScalar 30,

        // Against the row before.
        RowStartsOtherwise 30,
        RowRepeatsKey 50,
        RowLacksKey 15,
        RowNestsKey 60,
        ItemUnlike 20,

        // Below every guess, so that the prefix of a valid document is read as just that.
        Cut 70,
        CutPerLevel 2,
        CutInKeyWithColon 70,
        CutAfterCloser 70,
        CutAfterInnerQuote 20,
        StopAfterCloser 70,
        StopAtFence 70,
        StopAtReasoning 90,
        StopAtTag 70,
        StopAtLastTag 60,
        StopAtRestart 90,
        StopAtParagraph 120,
        StopAtWordForKey 130,
        StopAtSentence 120,

        TailAfterGuessedBracket 100,
        TornOffPerByte 10,
        TailCloser 125,
        TailKey 80,
        TailMemberLine 80,
        TailComma 10,
        TailOnlyCloser -20,
        TailGlued 80,
        TailPerEightBytes 10,
    }
}
