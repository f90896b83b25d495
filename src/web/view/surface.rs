//! The place on the screen that a canvas has, and word of each change to it.

use gloo_events::EventListener;
use js_sys::Array;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, EventTarget, IntersectionObserver, IntersectionObserverEntry, ResizeObserver};
use yew::Callback;

use crate::web::browser;

const DARK: &str = "(prefers-color-scheme: dark)";

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Surface {
    pub width: f64,
    /// The screen's pixels for each of the page's.
    pub ratio: f64,
    pub is_dark: bool,
}

impl Surface {
    /// That of a box, and whether the box is in view.
    pub fn measure(holder: &Element) -> (Self, bool) {
        let (window, rect) = (browser::window(), holder.get_bounding_client_rect());
        let is_dark = browser::media(DARK).is_some_and(|query| query.matches());
        let bottom = window.inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(f64::INFINITY);
        let surface = Self { width: rect.width().floor(), ratio: window.device_pixel_ratio(), is_dark };
        (surface, rect.bottom() >= 0.0 && rect.top() <= bottom)
    }
}

/// It watches a box until it is dropped.
pub struct Watcher {
    sizes: Option<ResizeObserver>,
    views: Option<IntersectionObserver>,
    _on_size: Closure<dyn Fn()>,
    _on_view: Closure<dyn Fn(Array)>,
    _listeners: Vec<EventListener>,
}

impl Watcher {
    /// `changed` hears that the surface may differ, and `scrolled` whether the box is now in view.
    pub fn new(holder: &Element, changed: Callback<()>, scrolled: Callback<bool>) -> Self {
        let listen = |target: &EventTarget, kind: &'static str| {
            let changed = changed.clone();
            EventListener::new(target, kind, move |_| changed.emit(()))
        };
        let scheme = browser::media(DARK).map(|query| listen(&query, "change"));
        let _listeners = scheme.into_iter().chain([listen(&browser::window(), "resize")]).collect();
        let on_size = Closure::<dyn Fn()>::new(move || changed.emit(()));
        let on_view = Closure::<dyn Fn(Array)>::new(move |entries: Array| {
            scrolled.emit(entries.at(-1).unchecked_into::<IntersectionObserverEntry>().is_intersecting());
        });
        let sizes = ResizeObserver::new(on_size.as_ref().unchecked_ref()).ok();
        let views = IntersectionObserver::new(on_view.as_ref().unchecked_ref()).ok();
        sizes.iter().for_each(|observer| observer.observe(holder));
        views.iter().for_each(|observer| observer.observe(holder));
        Self { sizes, views, _on_size: on_size, _on_view: on_view, _listeners }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.sizes.iter().for_each(ResizeObserver::disconnect);
        self.views.iter().for_each(IntersectionObserver::disconnect);
    }
}
