use leptos::prelude::*;

use crate::model::Throughput;
use crate::ui::format;
use crate::ui::live::zone;

/// The drawing's own units. It is stretched to whatever room the page gives it.
const HEIGHT: i64 = 1000;
const STEP_WIDTH: usize = 10;

/// What a chart shows.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Measure {
    #[default]
    Attempts,
    Latency,
}

impl Measure {
    /// The series from the bottom of a bar to its top: class and label.
    fn series(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Attempts => &[
                ("success", "Delivered"),
                ("retried", "Retried"),
                ("failed", "Failed"),
                ("discarded", "Probes"),
            ],
            Self::Latency => &[("pending", "Mean")],
        }
    }

    fn values(self, step: &Throughput) -> [i64; 4] {
        match self {
            Self::Attempts => [step.delivered, step.retried, step.failed, step.probed],
            Self::Latency => [step.latency_ms.unwrap_or(0), 0, 0, 0],
        }
    }

    /// A series' figure for all the steps together.
    fn total(self, steps: &[Throughput], series: usize) -> String {
        let sum = |value: &dyn Fn(&Throughput) -> i64| steps.iter().map(value).sum::<i64>();
        match self {
            Self::Attempts => format::number(sum(&|step| self.values(step)[series])),
            Self::Latency => sum(&|step| step.delivered * self.values(step)[0])
                .checked_div(sum(&|step| step.delivered))
                .map_or("—".into(), |mean| format::number(mean) + " ms"),
        }
    }
}

/// Recent attempts as stacked bars, or how long the deliveries among them had waited.
#[component]
pub fn Chart(steps: Memo<Vec<Throughput>>, #[prop(optional)] measure: Measure) -> impl IntoView {
    let values = Memo::new(move |_| steps.read().iter().map(|step| measure.values(step)).collect::<Vec<_>>());
    let top = Memo::new(move |_| axis_top(values.read().iter().map(|step| step.iter().sum()).max()));
    let legend = measure.series().iter().enumerate().map(|(series, (class, label))| {
        view! { <li class=*class>{*label} <b>{move || measure.total(&steps.read(), series)}</b></li> }
    });
    let bars = measure.series().iter().enumerate().map(|(series, (class, _))| {
        view! { <path class=*class d=move || outline(&values.read(), series, top.get()) /> }
    });
    let tips = move || steps.read().iter().enumerate().map(tip).collect_view();
    let step =
        steps.with_untracked(|steps| steps.first_chunk().map(|[a, b]| b.at - a.at)).unwrap_or_default();
    let span = format::span(step * steps.read_untracked().len() as i32);
    let caption = match measure {
        Measure::Attempts => format!("Attempts per {}", format::span(step)),
        Measure::Latency => "From commit to delivery, in ms".to_owned(),
    };
    let description = format!("{caption}, over the last {span}");
    view! {
        <figure class="chart">
            <figcaption>
                <span>{caption}</span>
                <ul class="legend">{legend.collect_view()}</ul>
            </figcaption>
            <div class="axis" aria-hidden="true">
                <span>{move || format::number(top.get())}</span>
                <span>{move || format::number(top.get() / 2)}</span>
                <span>"0"</span>
            </div>
            <svg
                viewBox=move || format!("0 0 {} {HEIGHT}", steps.read().len() * STEP_WIDTH)
                preserveAspectRatio="none"
                role="img"
                aria-label=description
            >
                <g class="tips">{tips}</g>
                {bars.collect_view()}
            </svg>
            <div class="span" aria-hidden="true">
                <span>{span + " ago"}</span>
                <span>"now"</span>
            </div>
        </figure>
    }
    .into_any()
}

/// The column behind a bar, which gives its numbers on hover.
fn tip((index, step): (usize, &Throughput)) -> impl IntoView + use<> {
    let [delivered, retried, failed, probed] = Measure::Attempts.values(step).map(format::number);
    let wait = step.latency_ms.map(|ms| format!(" after {} ms", format::number(ms))).unwrap_or_default();
    let text = format!(
        "{}: {delivered} delivered{wait}, {retried} retried, {failed} failed, {probed} probes of an outage",
        zone().write(step.at, format::clock)
    );
    view! {
        <rect x=index * STEP_WIDTH width=STEP_WIDTH height=HEIGHT>
            <title>{text}</title>
        </rect>
    }
}

/// The first round number, with a round half, that the tallest bar fits under.
fn axis_top(tallest: Option<i64>) -> i64 {
    let mut round = (0..18).flat_map(|power| [2, 4, 6, 10].map(|lead| lead * 10_i64.pow(power)));
    round.find(|top| *top >= tallest.unwrap_or(0).max(4)).unwrap_or(i64::MAX)
}

/// One series' part of every bar, as the data of a path.
fn outline(steps: &[[i64; 4]], series: usize, top: i64) -> String {
    // One failure among ten thousand successes must still be seen.
    let height = |count: i64| if count == 0 { 0 } else { (count * HEIGHT / top).max(HEIGHT / 50) };
    let part = |(index, step): (usize, &[i64; 4])| {
        let heights = step.map(height);
        let (x, y) = (index * STEP_WIDTH + 1, HEIGHT - heights[..series].iter().sum::<i64>());
        (heights[series] > 0).then(|| format!("M{x} {y}h8v-{}h-8z", heights[series]))
    };
    steps.iter().enumerate().filter_map(part).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axis_ends_on_a_round_number_above_the_tallest_bar() {
        assert_eq!([0, 4, 5, 11, 601].map(|tallest| axis_top(Some(tallest))), [4, 4, 6, 20, 1000]);
    }

    #[test]
    fn a_lone_failure_shows_on_top_of_many_successes() {
        let parts = [0, 1, 2].map(|series| outline(&[[5000, 0, 1, 0]], series, 10_000));
        assert_eq!(parts, ["M1 1000h8v-500h-8z", "", "M1 500h8v-20h-8z"]);
    }
}
