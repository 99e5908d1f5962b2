use chrono::Utc;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::model::{AlertKind, IncidentKind, IncidentPage, Timestamp};

/// Where a message's links lead.
#[derive(Clone, Default)]
pub(crate) struct Console {
    /// Without a final slash.
    pub url: String,
    /// The database that the messages are about, where the server has many.
    pub database: Option<String>,
    pub app_pages: Vec<IncidentPage>,
}

/// What a channel is given. Its text is made of counts, times and destinations' names, and nothing else.
#[derive(Clone, Debug, sqlx::FromRow)]
pub(super) struct Message {
    pub message_id: Uuid,
    /// `None` for a test.
    pub kind: Option<AlertKind>,
    /// `None` for a test, and while the database is down.
    pub incident_id: Option<i64>,
    pub incident_kind: Option<IncidentKind>,
    pub destination: Option<String>,
    pub title: String,
    pub detail: String,
    pub created_at: Timestamp,
}

impl Message {
    /// A message that is sent without being stored first.
    pub fn unstored(about: Option<(AlertKind, IncidentKind)>, title: &str, detail: String) -> Self {
        let (kind, incident_kind) = about.unzip();
        Self {
            message_id: Uuid::now_v7(),
            kind,
            incident_id: None,
            incident_kind,
            destination: None,
            title: title.to_owned(),
            detail,
            created_at: Utc::now(),
        }
    }

    pub fn test() -> Self {
        let detail = "Somebody sent this to check the channel. Nothing is wrong.";
        Self::unstored(None, "This is a test alert", detail.to_owned())
    }

    /// The title, and what this message says about it.
    pub fn headline(&self, console: &Console) -> String {
        let prefix = match self.kind {
            Some(AlertKind::Opening) | None => "",
            Some(AlertKind::Reminder) => "Still open: ",
            Some(AlertKind::Recovery) => "Resolved: ",
        };
        let database = console.database.as_ref().map(|name| format!("[{name}] ")).unwrap_or_default();
        format!("{database}{prefix}{}", self.title)
    }

    /// The label and whole address of each page to look at.
    pub fn links(&self, console: &Console) -> Vec<(&'static str, String)> {
        let links = match self.incident_kind {
            Some(kind) if self.kind != Some(AlertKind::Recovery) => {
                kind.links(self.destination.as_deref(), &console.app_pages)
            }
            _ => vec![("See the incidents", "/incidents".to_owned())],
        };
        links.into_iter().map(|(label, path)| (label, format!("{}{path}", console.url))).collect()
    }

    pub fn event_type(&self) -> &'static str {
        match self.kind {
            Some(AlertKind::Opening) => "alert.opening",
            Some(AlertKind::Reminder) => "alert.reminder",
            Some(AlertKind::Recovery) => "alert.recovery",
            None => "alert.test",
        }
    }

    pub fn for_webhook(&self, console: &Console) -> Value {
        let mut body = json!({
            "id": self.message_id,
            "type": self.event_type(),
            "incident_id": self.incident_id,
            "incident_kind": self.incident_kind,
            "destination": self.destination,
            "title": self.headline(console),
            "detail": self.detail,
            "url": self.links(console)[0].1,
            "created_at": self.created_at,
        });
        if let Some(name) = &console.database {
            body["database"] = json!(name);
        }
        body
    }

    pub fn for_slack(&self, console: &Console) -> Value {
        let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let mark = match self.kind {
            Some(AlertKind::Opening | AlertKind::Reminder) => ":red_circle:",
            Some(AlertKind::Recovery) => ":white_check_mark:",
            None => ":wave:",
        };
        let links = self.links(console);
        let links: Vec<_> = links.iter().map(|(label, url)| format!("<{}|{label}>", escape(url))).collect();
        let (headline, detail) = (escape(&self.headline(console)), escape(&self.detail));
        json!({ "text": format!("{mark} *{headline}*\n{detail}\n{}", links.join(" · ")), "unfurl_links": false })
    }

    pub fn for_email(&self, console: &Console) -> String {
        let links = self.links(console);
        let links: String = links.iter().map(|(label, url)| format!("\n{label}:\n{url}\n")).collect();
        format!("{}\n\n{}\n{links}", self.headline(console), self.detail)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_become_a_slack_mention_or_link() {
        let message = Message::unstored(None, "<!channel> & co", "<http://example.com|here>".into());
        assert_eq!(
            message.for_slack(&Console { url: "http://localhost".into(), ..Console::default() })["text"],
            ":wave: *&lt;!channel&gt; &amp; co*\n&lt;http://example.com|here&gt;\n\
             <http://localhost/incidents|See the incidents>"
        );
    }
}
