use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::paths;
use crate::apps::hr::model::SampleRoster;
use crate::ui::components::{Field, Form, Glyph, Icon, Panel, Select};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

/// Each encoding's label in the Encoding Standard, and what people know it as.
const ENCODINGS: &[(&str, &str)] = &[
    ("", "UTF-8"),
    ("euc-kr", "Korean (EUC-KR, CP949)"),
    ("shift_jis", "Japanese (Shift_JIS)"),
    ("gb18030", "Simplified Chinese (GBK, GB18030)"),
    ("big5", "Traditional Chinese (Big5)"),
    ("windows-1252", "Western European (Windows-1252)"),
    ("windows-1250", "Central European (Windows-1250)"),
    ("windows-1251", "Cyrillic (Windows-1251)"),
];

#[server(prefix = "/console", endpoint = "preview-sample")]
async fn preview_sample(file_name: String) -> Result<Reply, Problem> {
    use crate::apps::hr::service::{Mapping, Mode, Upload};

    crate::ui::server::act(|service| async move {
        let upload = Upload {
            bytes: service.sample_roster(&file_name)?.into(),
            encoding: None,
            columns: Mapping::default(),
            file_name: Some(file_name),
            source: crate::apps::hr::model::ImportSource::Console,
            mode: Mode::Preview,
        };
        let import = service.import_roster(upload).await?;
        Ok(Reply { next: Some(paths::import(import.id)), ..Reply::default() })
    })
    .await
}

#[component]
pub fn UploadPanel() -> impl IntoView {
    view! {
        <Panel title="Upload a roster">
            <Form action=paths::ROSTER_UPLOAD multipart=true class="stack padded">
                <p class="hint">"An export with employee numbers, names, emails and departments. Up to 64 MiB."</p>
                <Field name="roster" label="CSV or xlsx file" kind="file" />
                <Select name="encoding" label="Encoding of a CSV file" options=ENCODINGS />
                <button class="button primary">"Preview the changes"</button>
            </Form>
        </Panel>
    }
}

#[component]
pub fn SamplesPanel(samples: Vec<SampleRoster>) -> impl IntoView {
    let buttons = samples.into_iter().map(|SampleRoster { file_name, description }| {
        view! {
            <button name="file_name" value=file_name.clone()>
                <span class="subject">{file_name.clone()}</span>
                <span class="hint">{description}</span>
                <Icon glyph=Glyph::Arrow />
            </button>
        }
    });
    let buttons = buttons.collect_view();
    view! {
        <Panel title="Or try these, in order">
            <Form action=PreviewSample::PATH class="samples">{buttons}</Form>
        </Panel>
    }
}
