//! From an input that is all in memory to its outcomes.

use std::sync::Arc;

use super::{Context, Input, Options};
use crate::engine::syntax::{Syntax, Wanted, within_limit};
use crate::inspect;
use crate::outcome::{Error, Outcome, Terms};

impl Options {
    /// Like [`repair`](crate::repair), with these options. A value that fails a schema or a check
    /// is still returned: ask [`Outcome::passes_checks`], or use [`gate`](Self::gate).
    #[inline]
    pub fn repair<'a>(&self, input: impl Into<Input<'a>>) -> Result<Outcome<'a>, Error> {
        self.best(input.into())
    }

    /// Like [`gate`](crate::gate), with these options.
    #[inline]
    pub fn gate<'a>(&self, input: impl Into<Input<'a>>) -> Result<Outcome<'a>, Error> {
        let input = input.into();
        match self.cleared(&input) {
            #[cfg(feature = "verify")]
            Some(json) if self.verifier.has_work() => self.gate_cleared(json),
            Some(json) => Ok(self.syntax().untouched(json).cleared()),
            None if self.is_only_syntax(&input) => self.syntax().gate_damaged(input.text),
            None => self.best(input)?.gate(),
        }
    }

    /// Every value in the text, each repaired by itself. There is at least one.
    ///
    /// An outcome's records cover its value and the text up to the next. The first also has the
    /// text before it.
    ///
    /// ```
    /// let values = jmend::Options::new().repair_all("First {a: 1}, and then {b: 2}.")?;
    /// assert_eq!(values[1].json(), r#"{"b": 2}"#);
    /// # Ok::<(), jmend::Error>(())
    /// ```
    pub fn repair_all<'a>(&self, input: impl Into<Input<'a>>) -> Result<Vec<Outcome<'a>>, Error> {
        let input = input.into();
        // A call has one set of arguments.
        if input.tool().is_some() {
            return Ok(vec![self.best(input)?]);
        }
        self.run(input, &self.syntax(), Syntax::repair_all)
    }

    /// Every value in the text if the gate passes them all, since acting on only some is a guess
    /// too. Otherwise an error for each, which is [`Withheld`](crate::ErrorKind::Withheld) for
    /// those that would pass.
    pub fn gate_all<'a>(
        &self,
        input: impl Into<Input<'a>>,
    ) -> Result<Vec<Outcome<'a>>, Vec<Error>> {
        let outcomes = self.repair_all(input).map_err(|error| vec![error])?;
        if outcomes.iter().all(Outcome::is_accepted) {
            return Ok(outcomes);
        }
        Err(outcomes.iter().map(Error::refused).collect())
    }

    /// The one value that the input is taken to mean.
    #[inline]
    fn best<'a>(&self, input: Input<'a>) -> Result<Outcome<'a>, Error> {
        #[cfg(feature = "calls")]
        if self.scopes.is_some()
            && let Some(tool) = input.tool()
        {
            return self.for_tool(tool.namespace, tool.name).best_in_scope(input);
        }
        self.best_in_scope(input)
    }

    /// Like `best`, once the scopes of the input's tool are in force.
    #[inline]
    fn best_in_scope<'a>(&self, input: Input<'a>) -> Result<Outcome<'a>, Error> {
        #[cfg(feature = "verify")]
        let ending = super::answers::Ending::of(&input);
        let find = |syntax: &Syntax, text, wanted: Wanted| {
            #[cfg(feature = "verify")]
            if let Some(outcome) = self.verifier.already_fitting(syntax, text) {
                return Ok([outcome]);
            }
            let found = syntax.repair(text, wanted);
            #[cfg(feature = "verify")]
            let found = self.or_typed_answer(found, text, ending);
            found.map(|outcome| [outcome])
        };
        self.run(input, &self.syntax(), find).map(|[outcome]| outcome)
    }

    /// The second stage, for a value that the first has nothing to say about.
    #[cfg(feature = "verify")]
    #[inline]
    fn gate_cleared<'a>(&self, json: &'a str) -> Result<Outcome<'a>, Error> {
        let syntax = self.syntax();
        if self.verifier.fits_as_it_is(json) {
            return Ok(syntax.untouched(json).cleared().checked());
        }
        let find = |syntax: &Syntax, _, _: Wanted| Ok([syntax.untouched(json).cleared()]);
        let [outcome] = self.run(json.into(), &syntax, find)?;
        outcome.gate()
    }

    /// Whether the first stage alone gives the verdict and its reasons.
    fn is_only_syntax(&self, input: &Input) -> bool {
        #[cfg(feature = "verify")]
        if self.verifier.has_work() || self.request.conversation.is_some() {
            return false;
        }
        let is_within_limit = input.text.len() as u64 <= self.held_limit();
        is_within_limit && input.context.is_none() && self.scopes.is_none()
    }

    /// Every door comes through here: `find` gives the values, and each then meets the schema, the
    /// checks and what its response says.
    #[inline]
    fn run<'a, Values: AsMut<[Outcome<'a>]>>(
        &self,
        Input { text, context }: Input<'a>,
        syntax: &Syntax,
        find: impl FnOnce(&Syntax, &'a [u8], Wanted) -> Result<Values, Error>,
    ) -> Result<Values, Error> {
        let text = within_limit(text, self.held_limit())?;
        let wanted = Wanted { fits: &|json| self.fits(json), guide: &|| self.guide() };
        let mut found = find(syntax, text, wanted);
        if let Ok(values) = &mut found {
            self.finish_outcomes(values.as_mut(), context.as_deref());
        }
        let Some(context) = context else { return found };
        found.map_err(|error| context.explain(error, text))
    }

    /// Gives each outcome its terms, the second stage and the findings of its response.
    #[inline]
    fn finish_outcomes(&self, outcomes: &mut [Outcome], context: Option<&Context>) {
        if let Some(terms) = self.terms(context) {
            for outcome in outcomes.iter_mut() {
                outcome.set_terms(terms.clone());
            }
        }
        #[cfg(feature = "verify")]
        if self.verifier.has_work() {
            for outcome in outcomes.iter_mut() {
                self.verifier.verify(outcome);
            }
        }
        if let Some(context) = context {
            context.weigh(outcomes);
        }
    }

    #[inline]
    fn terms(&self, context: Option<&Context>) -> Option<Arc<Terms>> {
        let tool = context.and_then(|context| context.tool).map(|tool| tool.name);
        let evidence = self.evidence(tool.unwrap_or_default());
        if tool.is_none() && self.scopes.is_none() && evidence.is_none() {
            return None;
        }
        Some(Arc::new(Terms {
            tool: tool.map(str::to_owned),
            scopes: self.scopes.clone(),
            evidence,
        }))
    }

    /// The text, if one pass shows that the first stage would neither change it nor find anything. Most tool
    /// calls are small and clean, and moving an outcome about costs as much as judging them.
    #[inline]
    fn cleared<'a>(&self, input: &Input<'a>) -> Option<&'a str> {
        if input.context.is_some() || input.text.len() as u64 > self.held_limit() {
            return None;
        }
        inspect::clear(self.backend, input.text, self.max_depth)
    }
}
