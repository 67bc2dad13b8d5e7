// Whether Crawljax can act on the element at an XPath. WebDriver runs this as a function's body.
const element = document.evaluate(arguments[0], document, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue;
if (!element || element.disabled) return false;
// Crawljax opens the URL of a hidden link.
if (!element.getClientRects().length) return element.matches("a[href]:not([href='#'], [href^='javascript:'])");
element.scrollIntoViewIfNeeded();
const box = element.getClientRects()[0];
return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
