use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, anyhow, ensure};
use opentelemetry::Context;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::{SdkTracerProvider, SpanData, SpanExporter};
use reqwest::Url;
use tracing::{Level, Span, Subscriber};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::Layer;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::registry::LookupSpan;

use super::variable;
use crate::outbox::trace::{self, Propagator};

const ENDPOINTS: [&str; 2] = ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"];

/// Sends spans to an OpenTelemetry collector, in batches and from a thread of its own.
pub(in crate::runtime) struct Export(SdkTracerProvider);

impl Export {
    pub(super) fn start() -> Result<Option<Self>> {
        let endpoint = ENDPOINTS.into_iter().find_map(|name| Some((name, variable(name)?)));
        let is_disabled =
            variable("OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true"));
        let Some((name, endpoint)) = endpoint.filter(|_| !is_disabled) else { return Ok(None) };
        // The library's own errors quote the settings, which may hold a key.
        let is_http = Url::parse(&endpoint).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
        ensure!(is_http, "{name} must be a whole address, such as http://127.0.0.1:4318.");
        let exporter = opentelemetry_otlp::SpanExporter::builder().with_http().build().map_err(|_| {
            anyhow!(
                "An OTEL_EXPORTER_OTLP_* variable is not valid. Sendoff sends http/protobuf, uncompressed."
            )
        })?;

        let mut resource = Resource::builder().build();
        if resource
            .get(&"service.name".into())
            .is_none_or(|name| name.as_str().starts_with("unknown_service"))
        {
            resource = Resource::builder().with_service_name("sendoff").build();
        }
        let exporter = Reporting { exporter, is_failing: AtomicBool::new(false) };
        trace::PROPAGATOR.get_or_init(|| &TraceContext);
        Ok(Some(Self(
            SdkTracerProvider::builder().with_resource(resource).with_batch_exporter(exporter).build(),
        )))
    }

    /// Takes only the spans that are made for export. Log lines stay out, since some quote errors.
    pub(super) fn layer<S: Subscriber + for<'a> LookupSpan<'a>>(&self) -> impl Layer<S> + use<S> {
        tracing_opentelemetry::layer()
            .with_tracer(self.0.tracer("sendoff"))
            .with_location(false)
            .with_target(false)
            .with_threads(false)
            .with_tracked_inactivity(false)
            .with_filter(Targets::new().with_target(trace::TARGET, Level::INFO))
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        self.0.shutdown().ok();
    }
}

struct TraceContext;

impl Propagator for TraceContext {
    fn traceparent(&self, span: Option<&Span>) -> Option<String> {
        let mut headers = HashMap::new();
        TraceContextPropagator::new()
            .inject_context(&span.map_or_else(Context::current, Span::context), &mut headers);
        headers.remove(trace::HEADER)
    }

    fn set_parent(&self, span: &Span, traceparent: &str) {
        let headers = HashMap::from([(trace::HEADER.to_owned(), traceparent.to_owned())]);
        span.set_parent(TraceContextPropagator::new().extract_with_context(&Context::new(), &headers)).ok();
    }
}

/// Logs the start and the end of a collector's outage, which the library passes over in silence.
#[derive(Debug)]
struct Reporting {
    exporter: opentelemetry_otlp::SpanExporter,
    is_failing: AtomicBool,
}

impl SpanExporter for Reporting {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let outcome = self.exporter.export(batch).await;
        match (self.is_failing.swap(outcome.is_err(), Ordering::Relaxed), &outcome) {
            (false, Err(_)) => tracing::warn!("the collector does not take spans, so they are dropped"),
            (true, Ok(())) => tracing::info!("the collector takes spans again"),
            _ => {}
        }
        outcome
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.exporter.set_resource(resource);
    }
}
