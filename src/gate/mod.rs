//! The way in. One type holds the options, and `run` has the one function from an input to its
//! outcomes. A stream gives no verdict, and shares only the engine.

#[cfg(feature = "verify")]
mod answers;
#[cfg(feature = "calls")]
mod calls;
#[cfg(feature = "verify")]
mod checks;
mod input;
mod options;
mod run;
mod settings;
mod stream;

#[cfg(feature = "calls")]
pub use calls::Strictness;
pub use input::Input;
pub(crate) use input::{Called, Context};
pub use options::Options;
pub use settings::{Settings, SettingsError};
pub use stream::{Settled, Stream};
