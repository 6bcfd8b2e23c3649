package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"sync"

	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/plotting"
)

//go:embed assets
var assets embed.FS

func joinAssets(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		content, err := assets.ReadFile("assets/" + name)
		if err != nil {
			panic(err) // they are compiled in
		}
		all.Write(content)
	}
	// Browsers hash a script with its line ends as LF, whatever a checkout on Windows made of them.
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}

var templates = sync.OnceValue(func() *template.Template {
	style := joinAssets("page.css", "explorer.css")
	script := "\"use strict\";\n" + joinAssets("page.js", "figures.js", "explorer.js")
	// The policy lets our script run and nothing else, and forbids every request.
	hash := sha256.Sum256([]byte(script))
	policy := "default-src 'none'; img-src data: blob:; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(style) },
		"script":  func() template.JS { return template.JS(script) },
		"policy":  func() string { return policy },
		"capital": spell.Capital,
		"percent": spell.Percent,
		"score":   func(v float64) string { return spell.Fixed(v, 2) },
	}).ParseFS(assets, "assets/*.html"))
})

func (p *page) render() ([]byte, error) {
	var file bytes.Buffer
	file.Grow(1 << 20)
	err := templates().ExecuteTemplate(&file, "page.html", p)
	// Text that is not UTF-8 would make the whole file invalid.
	return bytes.ToValidUTF8(file.Bytes(), []byte("\uFFFD")), err
}

// TopicStyles defines the class that gives each topic its colours.
func (p *page) TopicStyles() template.CSS {
	var css strings.Builder
	for _, t := range p.Topics {
		fill, text := plotting.TopicColor(t.Number), plotting.TopicTextColor(t.Number)
		fmt.Fprintf(&css, ".t%d{--topic:#%x;--on:#%x}", t.Number, []byte{fill.R, fill.G, fill.B}, []byte{text.R, text.G, text.B})
	}
	return template.CSS(css.String())
}
