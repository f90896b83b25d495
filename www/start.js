// Loads the page. Each study has a module with the whole page and its own engine, and this picks the one that the
// address needs. A wrong guess costs only time: the page then waits for the worker that has every engine.

/** That of the example which the bare address opens. */
const FIRST_STUDY = "mesh";
/** In JSON or in TOML. */
const STUDY = /study"?\s*[:=]\s*["'](allocation|offload|flows|mesh)["']/;
/** A link is inflated until it names its study, or has given this many characters. */
const GLANCE = 1 << 20;

/** @returns {Promise<string | undefined>} */
async function studyInAddress() {
  if (typeof history.state === "string") {
    return STUDY.exec(history.state)?.[1];
  }
  const data = /[#&]s=1\.([\w-]+)/.exec(location.hash)?.[1];
  if (data === undefined) {
    return undefined;
  }
  const bytes = Uint8Array.from(atob(data.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const reader = inflated.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  while (!STUDY.test(text) && text.length < GLANCE) {
    const { done, value } = await reader.read();
    if (done) {
      break;
    }
    text += value;
  }
  return STUDY.exec(text)?.[1];
}

/**
 * @param {string} study
 * @returns {Promise<void>}
 */
async function load(study) {
  const module = fetch(new URL(`page-${study}_bg.wasm`, import.meta.url));
  // The page finds its workers' code by this script's address.
  const glue = document.createElement("script");
  Object.assign(glue, { id: "glue", src: new URL(`page-${study}.js`, import.meta.url).href });
  await new Promise((onload, onerror) => document.head.append(Object.assign(glue, { onload, onerror })));
  // @ts-expect-error The glue defines it.
  await wasm_bindgen({ module_or_path: module });
}

// The page says what is wrong with a damaged link.
const study = await studyInAddress().catch(() => undefined);
await load(study ?? FIRST_STUDY).catch((/** @type {unknown} */ cause) => {
  document.querySelector(".message")?.replaceChildren("Headwater could not be loaded. Check the network, and reload.");
  throw cause;
});
