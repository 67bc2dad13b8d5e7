// Looks up what a text means, in the word lists of core/meanings.toml. Exported tests embed this file.

const patternsByMeaning = {};
const LOG_OUT = new RegExp(SETTINGS.log_out, "i");

/** Chinese, Japanese and Korean put no spaces between words. An entry that ends in * starts a word. */
const entryPattern = (entry) => (entry >= "\u3000" ? entry : `(?<!\\p{L})${entry.replace(/\*$|$/, (star) => (star ? "" : "(?!\\p{L})"))}`);
const means = (meaning, text) => (patternsByMeaning[meaning] ??= new RegExp(SETTINGS.meanings[meaning].map(entryPattern).join("|"), "iu")).test(text);
const logsOut = (element) => LOG_OUT.test(element.textContent);
