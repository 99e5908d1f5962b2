use leptos::prelude::*;
use leptos::web_sys::Element;

/// A question that the button with `popovertarget=id` opens. It needs no script.
#[component]
pub fn Confirmation(
    #[prop(into)] id: String,
    #[prop(into)] question: TextProp,
    /// Is kept set while the question is open. See [`fixed_while`].
    #[prop(optional)]
    is_open: Option<RwSignal<bool>>,
    children: Children,
) -> impl IntoView {
    let toggled = move |event| {
        if let Some(is_open) = is_open {
            is_open.set(event_target::<Element>(&event).matches(":popover-open") == Ok(true));
        }
    };
    // One that leaves the page while open gets no word of closing.
    on_cleanup(move || _ = is_open.map(|is_open| is_open.try_set(false)));
    view! {
        <div id=id class="confirmation" popover="auto" on:toggle=toggled>
            <h3>{move || question.get()}</h3>
            {children()}
        </div>
    }
    .into_any()
}

/// Follows `value`, except while a person is asked to confirm it.
pub fn fixed_while<T: Clone + PartialEq + Send + Sync + 'static>(
    is_open: RwSignal<bool>,
    value: impl Fn() -> T + Send + Sync + 'static,
) -> Memo<T> {
    Memo::new(move |shown: Option<&T>| match (is_open.get(), shown) {
        (true, Some(shown)) => shown.clone(),
        _ => value(),
    })
}
