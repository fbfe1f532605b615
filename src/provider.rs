//! The formats in which providers send responses. `calls` reads and writes them.

use std::str::FromStr;

use crate::rule::display_by_name;
use crate::verify::SetupError;

/// A format in which providers send responses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI Chat Completions, and the servers that copy it.
    OpenAiChat,
    /// OpenAI Responses.
    OpenAiResponses,
    /// Anthropic Messages.
    Anthropic,
    /// Gemini and Vertex `generateContent`.
    Gemini,
    /// Ollama's own API.
    Ollama,
    /// Bedrock Converse.
    Bedrock,
}

impl Provider {
    /// Every format.
    pub const ALL: &'static [Self] = &[
        Self::OpenAiChat,
        Self::OpenAiResponses,
        Self::Anthropic,
        Self::Gemini,
        Self::Ollama,
        Self::Bedrock,
    ];

    /// Its name, as `--from` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAiChat => "openai-chat",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
            Self::Bedrock => "bedrock",
        }
    }
}

display_by_name!(Provider);

impl FromStr for Provider {
    type Err = SetupError;

    /// Looks a format up by its name, in any letter case.
    fn from_str(name: &str) -> Result<Self, SetupError> {
        if let Some(&known) = Self::ALL.iter().find(|known| known.name().eq_ignore_ascii_case(name))
        {
            return Ok(known);
        }
        let names = Vec::from_iter(Self::ALL.iter().map(|known| known.name())).join(", ");
        Err(SetupError::new(format!("there is no provider {name:?}; the providers are {names}")))
    }
}
