//! Which parts of a URL each reader sees.

use reqwest::Url;

pub(super) const HIDDEN: &str = "[hidden]";
const CREDENTIAL_WORDS: [&str; 8] = ["auth", "code", "cred", "key", "pass", "secret", "sig", "token"];

/// Who reads a definition.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reader {
    /// Sees only the scheme, the host and the port of a URL. That is also all that is stored unencrypted.
    Anyone,
    /// May change the definition, and so sees all of a URL except for its password and a query that names a credential.
    Editor,
}

/// The URL with `[hidden]` in place of what `reader` may not see, or `None` if they may see all of it.
pub(super) fn masked(text: &str, reader: Reader) -> Option<String> {
    let Some(url) = Url::parse(text).ok().filter(Url::has_host) else { return Some(HIDDEN.to_owned()) };
    let is_editor = reader == Reader::Editor;
    let login = match (url.username(), url.password()) {
        ("", None) => String::new(),
        (user, Some(_)) if is_editor => format!("{user}:{HIDDEN}@"),
        _ => format!("{HIDDEN}@"),
    };
    let part = |mark: char, text: Option<&str>, is_shown: bool| {
        text.map(|text| format!("{mark}{}", if is_shown { text } else { HIDDEN })).unwrap_or_default()
    };
    let path = url.path().strip_prefix('/');
    let path = part('/', path, is_editor || path == Some(""));
    let query = part('?', url.query(), is_editor && !query_names_credential(&url));
    let fragment = part('#', url.fragment(), is_editor);
    let host = url.authority().rsplit('@').next().unwrap_or_default();
    let masked = format!("{}://{login}{host}{path}{query}{fragment}", url.scheme());
    masked.contains(HIDDEN).then_some(masked)
}

/// Whether a URL plainly holds a password or a token. Such a one is never stored unencrypted.
pub(super) fn has_credential(text: &str) -> bool {
    let has_random_part = |url: Url| {
        url.path().split('/').any(looks_random)
            || url.query_pairs().any(|(name, value)| looks_random(&name) || looks_random(&value))
    };
    masked(text, Reader::Editor).is_some() || Url::parse(text).is_ok_and(has_random_part)
}

/// The URL without its login, and without the parameters that name a credential.
pub(super) fn without_credentials(text: &str) -> String {
    let Ok(mut url) = Url::parse(text) else { return text.to_owned() };
    let mut parameters = Vec::from_iter(url.query_pairs().into_owned());
    parameters.retain(|(name, _)| !names_credential(name));
    _ = (url.set_username(""), url.set_password(None));
    url.query_pairs_mut().clear().extend_pairs(parameters);
    url.into()
}

fn query_names_credential(url: &Url) -> bool {
    url.query_pairs().any(|(name, _)| names_credential(&name))
}

fn names_credential(parameter: &str) -> bool {
    let parameter = parameter.to_ascii_lowercase();
    CREDENTIAL_WORDS.iter().any(|word| parameter.contains(word))
}

fn looks_random(text: &str) -> bool {
    text.len() >= 20 && text.contains(|c: char| c.is_ascii_digit())
}

/// The names of the parts in which two URLs differ, and which `reader` does not see. A part that is not known, as in a
/// file's definition, is passed over.
pub(super) fn hidden_differences(before: &str, after: &str, reader: Reader) -> Vec<&'static str> {
    let parts = |text: &str| {
        let url = Url::parse(text).ok()?;
        let login = url.authority().rsplit_once('@').map_or("", |(login, _)| login);
        let parts = [login, url.path(), url.query().unwrap_or_default(), url.fragment().unwrap_or_default()];
        // The parser escapes the brackets in a login.
        Some(parts.map(|part| part.replace("%5Bhidden%5D", HIDDEN)))
    };
    let shown = |text| parts(masked(text, reader).as_deref().unwrap_or(text));
    let (Some(old), Some(new)) = (parts(before), parts(after)) else { return Vec::new() };
    let (Some(old_shown), Some(new_shown)) = (shown(before), shown(after)) else { return Vec::new() };
    let is_known = |n: usize| !old[n].contains(HIDDEN) && !new[n].contains(HIDDEN);
    let names = ["login", "path", "query", "fragment"].into_iter().enumerate();
    let differing = names.filter(|&(n, _)| is_known(n) && old[n] != new[n] && old_shown[n] == new_shown[n]);
    differing.map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reader_sees_their_parts() {
        for (url, for_anyone, for_editor) in [
            ("https://a.example", None, None),
            ("https://a.example/in?page=2#x", Some("https://a.example/[hidden]?[hidden]#[hidden]"), None),
            ("https://a.example/T1/x8Jq2LmN4pR7sV0wY3zA6bC9", Some("https://a.example/[hidden]"), None),
            ("https://a.example?id=x8Jq2LmN4pR7sV0wY3zA6bC9", Some("https://a.example/?[hidden]"), None),
            (
                "https://hunter2@a.example",
                Some("https://[hidden]@a.example/"),
                Some("https://[hidden]@a.example/"),
            ),
            (
                "https://a.example/in?a=1&API_Key=hunter2",
                Some("https://a.example/[hidden]?[hidden]"),
                Some("https://a.example/in?[hidden]"),
            ),
            (
                "amqps://app:hunter2@[::1]:5671/%2f",
                Some("amqps://[hidden]@[::1]:5671/[hidden]"),
                Some("amqps://app:[hidden]@[::1]:5671/%2f"),
            ),
            ("hunter2", Some("[hidden]"), Some("[hidden]")),
        ] {
            assert_eq!(masked(url, Reader::Anyone).as_deref(), for_anyone);
            assert_eq!(masked(url, Reader::Editor).as_deref(), for_editor);
            assert_eq!(for_anyone.and_then(|mask| masked(mask, Reader::Anyone)).as_deref(), for_anyone);
        }
    }

    #[test]
    fn a_change_is_named_only_where_it_is_known_and_does_not_show() {
        let before = "https://ann:one@a.example/one?page=1";
        let after = "https://ann:two@b.example/two?page=1";
        assert_eq!(hidden_differences(before, after, Reader::Anyone), ["login", "path"]);
        assert_eq!(hidden_differences(before, after, Reader::Editor), ["login"]);
        let of_file = "https://[hidden]@a.example/[hidden]?[hidden]";
        assert_eq!(hidden_differences(of_file, after, Reader::Anyone), [""; 0]);
    }
}
