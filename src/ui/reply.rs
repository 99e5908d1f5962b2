//! What an action tells the person who took it.

use std::collections::BTreeMap;

use leptos::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::problem::Problem;
use crate::model::DeliveryId;

/// The answer to a form: a notice, or messages to show beside its fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub tone: Tone,
    /// Empty when the page itself shows what happened.
    pub text: String,
    /// The address of a page with the details.
    pub link: Option<String>,
    /// What was typed into a refused form, by field name.
    pub fields: BTreeMap<String, Entry>,
    /// Set while the story has not ended. The notice then asks for the next reply.
    pub follow: Option<Follow>,
    /// The address of the page to go to.
    pub next: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    #[default]
    Done,
    Waiting,
    Neutral,
    Failed,
}

/// One field of a refused form.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub value: String,
    pub error: Option<String>,
}

/// An action whose result a relay has yet to decide.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Follow {
    Retry(DeliveryId),
    /// The id means what the application of this name takes it for.
    App {
        name: String,
        id: i64,
    },
}

impl Reply {
    pub fn new(tone: Tone, text: impl Into<String>) -> Self {
        Self { tone, text: text.into(), ..Self::default() }
    }

    /// Adds a field, which may be one that the page shows apart from any form.
    #[cfg(feature = "ssr")]
    pub fn with(mut self, name: &str, value: impl Into<String>, error: Option<String>) -> Self {
        self.fields.insert(name.to_owned(), Entry { value: value.into(), error });
        self
    }
}

impl From<Problem> for Reply {
    fn from(problem: Problem) -> Self {
        let caveat = if problem.may_pass() { " The action may not have happened." } else { "" };
        Self::new(Tone::Failed, format!("{problem}{caveat}"))
    }
}

/// The latest reply, which outlives the form that asked for it.
#[derive(Clone, Copy)]
pub struct Replies {
    pub latest: RwSignal<Option<Reply>>,
    /// Fires when an action has ended, so that the page reads its data again at once.
    pub acted: Trigger,
}

impl Replies {
    /// Starts from the reply to a plain form post, which the server puts in the context.
    pub fn provide() {
        let first = SharedValue::new(use_context::<Reply>).into_inner();
        provide_context(Self { latest: RwSignal::new(first), acted: Trigger::new() });
    }

    /// What the latest reply holds as JSON in the field `name`.
    pub fn data<T: DeserializeOwned>(self, name: &str) -> Option<T> {
        serde_json::from_str(&self.latest.read().as_ref()?.fields.get(name)?.value).ok()
    }

    pub fn get() -> Self {
        expect_context()
    }
}
