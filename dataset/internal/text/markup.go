package text

import (
	"html"
	"regexp"
	"slices"
	"strings"
)

var (
	tagPattern    = regexp.MustCompile(`</?[a-zA-Z]+[1-6]?(?:\s+[\w:-]+=[^<>]*)?\s*/?>`)
	entityPattern = regexp.MustCompile(`&#?\w{2,8};`)
	linkPattern   = regexp.MustCompile(`https?://[!#-;=?-~]+`)

	// Other names in angle brackets, such as <name> or <vector>, are the writer's own words.
	tagNames = strings.Fields("a abbr article b blockquote body br center code dd del div dl dt em figcaption figure font h1 h2 h3 h4 h5 h6 " +
		"head hr html i iframe img li link meta ol p pre section small span strong sub sup table tbody td th thead title tr tt u ul")
)

// unescaped turns HTML's character references, such as &amp; and &eacute;, into their characters.
func unescaped(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return entityPattern.ReplaceAllStringFunc(text, html.UnescapeString)
}

// withoutMarkup puts spaces over HTML tags and web addresses, whose parts would
// otherwise make a topic of their own. Every word keeps its position.
func withoutMarkup(text string) string {
	blank := func(s string) string { return strings.Repeat(" ", len(s)) }
	if strings.Contains(text, "<") {
		text = tagPattern.ReplaceAllStringFunc(text, func(tag string) string {
			if name := strings.Fields(strings.Trim(tag, "</>"))[0]; slices.Contains(tagNames, strings.ToLower(name)) {
				return blank(tag)
			}
			return tag
		})
	}
	if strings.Contains(text, "://") {
		text = linkPattern.ReplaceAllStringFunc(text, blank)
	}
	return text
}
