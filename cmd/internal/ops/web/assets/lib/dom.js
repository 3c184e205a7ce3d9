// Pages describe what they want with h, and render changes only what differs. That is
// what lets data arrive while a person types, selects or scrolls. A string is always
// text: nothing here can parse markup.

/**
 * @typedef {string | number | boolean | null | undefined | ((event: any) => unknown)} Value
 * @typedef {Record<string, Value>} Props attributes, `onEVENT` handlers, and a `key` that identifies a node among its siblings
 * @typedef {{tag: string, props: Props, children: Child[]}} Tag
 * @typedef {Tag | string | number | false | null | undefined | Children} Child
 * @typedef {Child[]} Children
 */

const svg = "http://www.w3.org/2000/svg";

/** What each element was last rendered from. @type {WeakMap<Node, Props>} */
const rendered = new WeakMap();

/**
 * h describes an element. Its tag may end in classes, as in "p.soft.small".
 * @param {string} selector
 * @param {Props | null} [props]
 * @param {...Child} children
 * @returns {Tag}
 */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  const name = [...classes, props?.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: name || null }, children };
}

/**
 * render makes parent's children match the description.
 * @param {Element} parent
 * @param {...Child} children
 */
export function render(parent, ...children) {
  const had = keyed.get(parent) ?? new Map();
  /** @type {Map<string, ChildNode>} */
  const has = new Map();
  for (const [place, child] of flatten(children, "")) {
    const own = typeof child === "string" ? place : `${child.props.key ?? place} ${child.tag}`;
    const key = has.has(own) ? `${place} ${own}` : own;
    const node = had.get(key) ?? create(parent, child);
    had.delete(key);
    has.set(key, node);
    update(node, child);
  }
  if (!keyed.has(parent)) parent.replaceChildren();
  had.forEach((node) => node.remove());
  keyed.set(parent, has);
  arrange(parent, [...has.values()]);
}

/** Each element's children, by key. @type {WeakMap<Element, Map<string, ChildNode>>} */
const keyed = new WeakMap();

/**
 * flatten names each child by its place in the description, holes included, so
 * that one which comes or goes does not disturb those after it.
 * @param {Child[]} children
 * @param {string} prefix
 * @returns {Generator<[string, Tag | string]>}
 */
function* flatten(children, prefix) {
  for (const [i, child] of children.entries()) {
    if (Array.isArray(child)) yield* flatten(child, `${prefix}/${i}`);
    else if (child || child === 0) yield [`${prefix}/${i}`, typeof child === "number" ? String(child) : child];
  }
}

/** @param {Element} parent @param {Tag | string} child */
function create(parent, child) {
  if (typeof child === "string") return new Text();
  const drawn = child.tag === "svg" || parent.namespaceURI === svg;
  return drawn ? document.createElementNS(svg, child.tag) : document.createElement(child.tag);
}

/** @param {ChildNode} node @param {Tag | string} child */
function update(node, child) {
  if (typeof child === "string") return setText(/** @type {Text} */ (node), child);
  const element = /** @type {Element} */ (node);
  const was = rendered.get(element) ?? {};
  rendered.set(element, child.props);
  render(element, ...child.children); // first, since a select's value needs its options
  for (const name of Object.keys({ ...was, ...child.props })) {
    if (name !== "key" && was[name] !== child.props[name]) set(element, name, child.props[name]);
  }
}

/** Appending keeps a selection in a growing log. @param {Text} node @param {string} text */
function setText(node, text) {
  if (!text.startsWith(node.data)) node.data = text;
  else if (text.length > node.length) node.appendData(text.slice(node.length));
}

/**
 * set is called only when the description changes, so what a person has typed,
 * ticked or unfolded stays as they left it.
 * @param {Element} element @param {string} name @param {Value} value
 */
function set(element, name, value) {
  if (name.startsWith("on") || name === "checked") Reflect.set(element, name, value || null);
  else if (name === "value" && element.matches("input, select, textarea")) {
    if (Reflect.get(element, name) !== String(value ?? "")) Reflect.set(element, name, value ?? "");
  } else if (value === false || value === null || value === undefined) element.removeAttribute(name);
  else element.setAttribute(name, value === true ? "" : String(value));
}

/**
 * arrange puts nodes in order. Moving a node drops its focus and selection, so
 * the one that has them stays, and the others move round it.
 * @param {Element} parent @param {ChildNode[]} nodes
 */
function arrange(parent, nodes) {
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next || (node.parentNode === parent && inUse(node))) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Node} node */
function inUse(node) {
  const selection = getSelection();
  return node.contains(selection?.type === "Range" ? selection.anchorNode : document.activeElement);
}

/** byID returns an element that index.html is known to have. @param {string} id */
export function byID(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
