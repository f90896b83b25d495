//! A figure on a canvas that follows its box, the pixel ratio and the colour scheme.

use gloo_events::EventListener;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, HtmlCanvasElement, ResizeObserver};
use yew::prelude::*;

use super::{Action, Choice};
use crate::draw::{Drawing, Figure, Frame, Moment, Pick, Target, Theme};
use crate::web::browser;
use crate::web::paint::paint;

const DARK: &str = "(prefers-color-scheme: dark)";

#[derive(Properties)]
pub struct CanvasProps {
    pub figure: Figure,
    #[prop_or_default]
    pub moment: Option<Moment>,
    pub act: Callback<Action>,
}

/// `act` is left out, so that a new callback does not cause a repaint.
impl PartialEq for CanvasProps {
    fn eq(&self, other: &Self) -> bool {
        self.moment == other.moment && self.figure == other.figure
    }
}

pub enum Message {
    /// The box, the pixel ratio or the colour scheme may have changed.
    Measure,
    Hover(Option<[f64; 2]>),
    Click([f64; 2]),
}

pub struct Canvas {
    holder: NodeRef,
    canvas: NodeRef,
    /// The width, the pixel ratio, and whether the scheme is dark.
    surface: (f64, f64, bool),
    drawing: Drawing,
    is_painted: bool,
    hovered: Option<Target>,
    observer: Option<ResizeObserver>,
    _on_resize: Closure<dyn Fn()>,
    _listeners: Vec<EventListener>,
}

impl Component for Canvas {
    type Message = Message;
    type Properties = CanvasProps;

    fn create(context: &Context<Self>) -> Self {
        let measure = context.link().callback(|()| Message::Measure);
        let listen = |target: &web_sys::EventTarget, kind: &'static str| {
            let measure = measure.clone();
            EventListener::new(target, kind, move |_| measure.emit(()))
        };
        let _listeners = browser::media(DARK)
            .iter()
            .map(|query| listen(query, "change"))
            .chain([listen(&browser::window(), "resize")])
            .collect();
        let on_resize = Closure::<dyn Fn()>::new(move || measure.emit(()));
        Self {
            holder: NodeRef::default(),
            canvas: NodeRef::default(),
            surface: (0.0, 1.0, false),
            drawing: Drawing::default(),
            is_painted: false,
            hovered: None,
            observer: ResizeObserver::new(on_resize.as_ref().unchecked_ref()).ok(),
            _on_resize: on_resize,
            _listeners,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Measure => {
                let width = self
                    .holder
                    .cast::<Element>()
                    .map_or(0.0, |holder| holder.get_bounding_client_rect().width().floor());
                let surface = (
                    width,
                    browser::window().device_pixel_ratio(),
                    browser::media(DARK).is_some_and(|query| query.matches()),
                );
                self.is_painted &= std::mem::replace(&mut self.surface, surface) == surface;
                !self.is_painted
            }
            Message::Hover(point) => {
                let hovered = point.and_then(|point| self.drawing.target_at(point)).cloned();
                std::mem::replace(&mut self.hovered, hovered) != self.hovered
            }
            Message::Click(point) => {
                match self.drawing.target_at(point).and_then(|target| target.pick) {
                    Some(Pick::Point(point)) => context.props().act.emit(Action::Choose(Choice::Point(point))),
                    Some(Pick::Item(item)) => context.props().act.emit(Action::Choose(Choice::Item(item))),
                    None => {}
                }
                false
            }
        }
    }

    fn changed(&mut self, _: &Context<Self>, _: &CanvasProps) -> bool {
        self.is_painted = false;
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (figure, link, width) = (&context.props().figure, context.link(), self.surface.0);
        let place = |event: &MouseEvent| [f64::from(event.offset_x()), f64::from(event.offset_y())];
        let is_pickable = self.hovered.as_ref().is_some_and(|target| target.pick.is_some());
        // The hint slides along under its target, so that it stays inside the figure.
        let hint = self.hovered.as_ref().map(|target| {
            let share = 100.0 * target.rect.centre()[0] / width;
            let style = format!(
                "left: {share:.1}%; top: {:.0}px; transform: translateX(-{share:.1}%)",
                target.rect.bottom() + 10.0
            );
            html! { <div class="hint" {style}>{ target.hint.clone() }</div> }
        });
        html! {
            <figure id={format!("figure-{}", figure.id)}>
                <figcaption>{ figure.title.clone() }</figcaption>
                <div class="holder" ref={self.holder.clone()}>
                    <canvas
                        ref={self.canvas.clone()} role="img" aria-label={figure.description.clone()}
                        class={classes!(is_pickable.then_some("pickable"))} style={format!("width: {width}px; height: {}px", figure.height(width))}
                        onmousemove={link.callback(move |event| Message::Hover(Some(place(&event))))}
                        onmouseleave={link.callback(|_| Message::Hover(None))}
                        onclick={link.callback(move |event| Message::Click(place(&event)))}
                    />
                    { hint }
                </div>
            </figure>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if is_first {
            self.observer
                .iter()
                .zip(self.holder.cast::<Element>())
                .for_each(|(observer, holder)| observer.observe(&holder));
            context.link().send_message(Message::Measure);
        }
        let (CanvasProps { figure, moment, .. }, (width, ratio, is_dark)) = (context.props(), self.surface);
        if let Some(canvas) = self.canvas.cast::<HtmlCanvasElement>().filter(|_| !self.is_painted && width > 0.0) {
            let frame = Frame {
                width,
                height: figure.height(width),
                theme: if is_dark { &Theme::DARK } else { &Theme::LIGHT },
            };
            self.drawing = figure.draw(&frame, moment.as_ref());
            self.is_painted = paint(&canvas, &frame, ratio, &self.drawing).is_ok();
        }
    }

    fn destroy(&mut self, _: &Context<Self>) {
        self.observer.iter().for_each(ResizeObserver::disconnect);
    }
}
