//! Fetches the code of a worker once, and keeps it, so that starting another needs no network.

use std::cell::{Cell, RefCell};

use js_sys::{Array, Promise, WebAssembly};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::{Blob, BlobPropertyBag, Response, Url, Worker};

use crate::web::browser;

/// Follows wasm-bindgen's glue in a worker's script. The first message is the compiled module.
const STARTER: &str = ";addEventListener('message', ({ data }) => \
    wasm_bindgen({ module_or_path: data }).catch(reportError), { once: true });";

thread_local! {
    /// By build. A fetch that fails is forgotten.
    static FETCHES: RefCell<[Option<Promise>; 2]> = RefCell::default();
    static BEST: Cell<Build> = const { Cell::new(Build::Own) };
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Build {
    /// The page's module.
    Own,
    Fast,
}

/// The address of a worker's script, and its compiled module.
pub struct Code(Array);

impl Build {
    /// The best that needs no download.
    pub fn best() -> Self {
        BEST.get()
    }

    pub async fn code(self) -> Option<Code> {
        let start = || future_to_promise(self.fetch());
        let fetch = FETCHES.with_borrow_mut(|all| all[self as usize].get_or_insert_with(start).clone());
        let code = JsFuture::from(fetch).await.ok();
        match code {
            Some(_) => BEST.set(BEST.get().max(self)),
            None => FETCHES.with_borrow_mut(|all| all[self as usize] = None),
        }
        Some(Code(code?.unchecked_into()))
    }

    async fn fetch(self) -> Result<JsValue, JsValue> {
        // `www/start.js` leaves this script in the page. Its folder is named after its contents, so a page meets only
        // the worker that was built with it.
        let glue = browser::window().document().and_then(|page| page.get_element_by_id("glue")?.get_attribute("src"));
        let glue = glue.ok_or(JsValue::NULL)?;
        let beside = |name| Url::new_with_base(name, &glue).map(|url| url.href());
        let (glue, module) = match self {
            Self::Own => (body(&glue).await?, wasm_bindgen::module()),
            Self::Fast => {
                let bytes = body(&beside("worker_bg.wasm")?).await?;
                let module = JsFuture::from(WebAssembly::compile(&bytes));
                (body(&beside("worker.js")?).await?, module.await?)
            }
        };
        let options = BlobPropertyBag::new();
        options.set_type("text/javascript");
        let script = Blob::new_with_u8_array_sequence_and_options(&Array::of2(&glue, &STARTER.into()), &options)?;
        Ok(Array::of2(&Url::create_object_url_with_blob(&script)?.into(), &module).into())
    }
}

impl Code {
    pub fn spawn(&self) -> Option<Worker> {
        let worker = Worker::new(&self.0.get(0).as_string()?).ok()?;
        worker.post_message(&self.0.get(1)).ok()?;
        Some(worker)
    }
}

async fn body(address: &str) -> Result<JsValue, JsValue> {
    let response: Response = JsFuture::from(browser::window().fetch_with_str(address)).await?.unchecked_into();
    if response.ok() { JsFuture::from(response.array_buffer()?).await } else { Err(JsValue::NULL) }
}
