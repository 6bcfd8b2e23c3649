package nmfkit_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

// filesEnding returns the text of each file in the repository with the given ending.
func filesEnding(t *testing.T, ending string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ending) {
			return err
		}
		text, err := os.ReadFile(name)
		files[name] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestGoInTheDocsComesFromExamples(t *testing.T) {
	words := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var examples strings.Builder
	for _, source := range filesEnding(t, "_test.go") {
		if strings.Contains(source, "\nfunc Example") {
			examples.WriteString(words(source))
		}
	}
	blocks := 0
	for name, text := range filesEnding(t, ".md") {
		for _, block := range regexp.MustCompile("(?s)```go\r?\n(.*?)```").FindAllStringSubmatch(text, -1) {
			if blocks++; !strings.Contains(examples.String(), words(block[1])) {
				t.Errorf("%s has code that no example runs:\n%s", name, block[1])
			}
		}
	}
	if blocks == 0 {
		t.Error("found no Go in the docs")
	}
}

func TestLinksInTheDocsResolve(t *testing.T) {
	pages := filesEnding(t, ".md")
	slug := func(heading string) string {
		return strings.ReplaceAll(regexp.MustCompile(`[^a-z0-9 _-]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	}
	anchors := map[string]bool{}
	for name, text := range pages {
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
			anchors[name+"#"+slug(heading[1])] = true
		}
	}
	for name, text := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`).FindAllStringSubmatch(text, -1) {
			target := name
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !anchors[target+link[2]] {
				t.Errorf("%s links to %s%s, which does not exist", name, link[1], link[2])
			}
		}
		if path.Dir(name) == "docs" && !strings.Contains(pages["README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}
