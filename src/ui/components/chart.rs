use leptos::prelude::*;

use crate::model::Throughput;
use crate::ui::format;

/// The drawing's own units. It is stretched to whatever room the page gives it.
const HEIGHT: i64 = 1000;
const STEP_WIDTH: usize = 10;

/// The series from the bottom of a bar to its top: class and label.
const SERIES: [(&str, &str); 3] = [("success", "Delivered"), ("retried", "Retried"), ("failed", "Failed")];

fn counts(step: &Throughput) -> [i64; 3] {
    [step.delivered, step.retried, step.failed]
}

/// Attempts over the last five minutes, as stacked bars.
#[component]
pub fn Chart(steps: Memo<Vec<Throughput>>) -> impl IntoView {
    let top = Memo::new(move |_| axis_top(steps.read().iter().map(|step| counts(step).iter().sum()).max()));
    let total =
        move |series: usize| format::number(steps.read().iter().map(|step| counts(step)[series]).sum());
    let legend = SERIES.iter().enumerate().map(|(series, (class, label))| {
        view! { <li class=*class>{*label} <b>{move || total(series)}</b></li> }
    });
    let bars = SERIES.iter().enumerate().map(|(series, (class, _))| {
        view! { <path class=*class d=move || outline(&steps.read(), series, top.get()) /> }
    });
    let tips = move || steps.read().iter().enumerate().map(tip).collect_view();
    view! {
        <figure class="chart">
            <figcaption>
                <span>"Attempts per 5 seconds"</span>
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
                aria-label="Attempts in each five seconds of the last five minutes"
            >
                <g class="tips">{tips}</g>
                {bars.collect_view()}
            </svg>
            <div class="span" aria-hidden="true">
                <span>"5 min ago"</span>
                <span>"now"</span>
            </div>
        </figure>
    }
    .into_any()
}

/// The column behind a bar, which gives its numbers on hover.
fn tip((index, step): (usize, &Throughput)) -> impl IntoView + use<> {
    let [delivered, retried, failed] = counts(step).map(format::number);
    let text =
        format!("{} UTC: {delivered} delivered, {retried} retried, {failed} failed", format::clock(step.at));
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
fn outline(steps: &[Throughput], series: usize, top: i64) -> String {
    // One failure among ten thousand successes must still be seen.
    let height = |count: i64| if count == 0 { 0 } else { (count * HEIGHT / top).max(HEIGHT / 50) };
    let part = |(index, step): (usize, &Throughput)| {
        let heights = counts(step).map(height);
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
        let step = Throughput { at: Default::default(), delivered: 5000, retried: 0, failed: 1 };
        let parts = [0, 1, 2].map(|series| outline(&[step], series, 10_000));
        assert_eq!(parts, ["M1 1000h8v-500h-8z", "", "M1 500h8v-20h-8z"]);
    }
}
