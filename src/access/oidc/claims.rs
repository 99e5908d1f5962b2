//! What a provider says about a person.

use serde_json::{Map, Value};

use super::Refusal;

const EMAIL: &str = "email";
const EMAIL_VERIFIED: &str = "email_verified";

pub(super) struct Claims(pub Map<String, Value>);

impl Claims {
    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    pub(super) fn subject(&self) -> &str {
        self.text("sub").unwrap_or_default()
    }

    /// `None` if the provider does not say. Some write it as text.
    fn is_address_verified(&self) -> Option<bool> {
        let word = self.0.get(EMAIL_VERIFIED).filter(|word| !word.is_null())?;
        Some(*word == true || *word == "true")
    }

    /// Whether there is no need to ask for the user info.
    pub(super) fn are_enough_for(&self, groups_claim: &str) -> bool {
        let lacks_verification = groups_claim == EMAIL && self.is_address_verified().is_none();
        self.has_overage(groups_claim) || self.listed(groups_claim).is_some() && !lacks_verification
    }

    /// Entra sends one of these two claims in place of a list that is too long.
    fn has_overage(&self, claim: &str) -> bool {
        let has_pointer = self.0.get("_claim_names").is_some_and(|names| names.get(claim).is_some());
        self.listed(claim).is_none() && (has_pointer || claim == "groups" && self.0.contains_key("hasgroups"))
    }

    /// Adds what these claims lack.
    pub(super) fn complete(&mut self, mut user_info: Map<String, Value>) {
        // Only the source of an address can say that it is verified.
        if self.0.get(EMAIL) != user_info.get(EMAIL) {
            let other = if user_info.contains_key(EMAIL) { &mut self.0 } else { &mut user_info };
            other.retain(|name, _| name != EMAIL && name != EMAIL_VERIFIED);
        }
        user_info.append(&mut self.0);
        self.0 = user_info;
    }

    /// The person's groups, or why there are none to go by.
    pub(super) fn groups(&self, claim: &str) -> Result<Vec<&str>, Refusal> {
        if self.has_overage(claim) {
            return Err(Refusal::TooManyGroups);
        }
        let groups = self.listed(claim).ok_or(Refusal::NoGroupsClaim)?;
        // Another claim may repeat the address, as a user name often does.
        let is_address = |group: &&str| self.text(EMAIL).is_some_and(|own| own.eq_ignore_ascii_case(group));
        match self.is_address_verified() {
            Some(false) if groups.iter().any(is_address) => Err(Refusal::UnverifiedAddress),
            Some(false) | None if claim == EMAIL => Err(Refusal::UnverifiedAddress),
            _ => Ok(groups),
        }
    }

    /// A claim's name may have dots of its own. Otherwise they lead into nested objects.
    fn listed(&self, claim: &str) -> Option<Vec<&str>> {
        let nested = || {
            let (first, rest) = claim.split_once('.')?;
            rest.split('.').try_fold(self.0.get(first)?, |value, name| value.get(name))
        };
        match self.0.get(claim).or_else(nested)? {
            Value::Array(groups) => Some(groups.iter().filter_map(Value::as_str).collect()),
            // Zitadel maps each role to the organisations in which the person has it.
            Value::Object(roles) => {
                let is_held = |places: &Value| places.as_object().is_some_and(|places| !places.is_empty());
                Some(roles.iter().filter(|(_, places)| is_held(places)).map(|(role, _)| &**role).collect())
            }
            one => Some(vec![one.as_str()?]),
        }
    }
}
