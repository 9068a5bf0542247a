// Searches and folds. It reads the page's text, and never writes markup.
const all = (selector) => [...document.querySelectorAll(selector)];
const [search, found] = all('#search, #found');
const folds = all('details');
const ownText = (node) =>
  [...node.childNodes].map((child) => child.data ?? (child.matches('.entry') ? '' : ownText(child))).join(' ');
const entries = all('.entry').map((entry) => [entry, ownText(entry).toLowerCase()]);
let before = null;

function reveal(element) {
  for (let outer = element; outer; outer = outer.parentElement) {
    if (outer.matches('.entry')) outer.hidden = false;
    if (outer.matches('details')) outer.open = true;
  }
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const hits = entries.filter(([, text]) => words.every((word) => text.includes(word)));
  before ??= folds.map((fold) => fold.open);
  folds.forEach((fold, index) => (fold.open = before[index]));
  entries.forEach(([entry]) => (entry.hidden = words.length > 0));
  found.value = words.length ? `${hits.length} found` : '';
  if (words.length) hits.forEach(([entry]) => reveal(entry));
  else before = null;
}

search.addEventListener('input', filter);
document.addEventListener('click', ({ target }) => {
  if (target.matches('#fold, #unfold')) folds.forEach((fold) => (fold.open = target.id === 'unfold'));
  const anchor = target.closest('a')?.getAttribute('href');
  if (anchor) reveal(document.getElementById(anchor.slice(1)));
});
document.getElementById('controls').hidden = false;
