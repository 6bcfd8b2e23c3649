package cell

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/nmfkit/nmfkit/internal/display"
	"github.com/nmfkit/nmfkit/plotting"
)

const (
	maxPlainBytes = 10_000 // keeps a stray slice of a million numbers from freezing the page
	screenDPI     = 96     // at which a browser shows a PNG as large as its SVG
)

// Render returns how a cell shows value, by MIME type, or nil if it is not
// one of ours, Gota's or gonum's. A dataframe or figure that holds an error yields it.
func Render(value any) (map[string]any, error) {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && v.IsNil() {
		return map[string]any{display.Text: fmt.Sprintf("(%T)(nil)", value)}, nil
	}
	switch v := value.(type) {
	case *plotting.Figure:
		return renderFigure(*v)
	case interface{ SimpleRender() map[string]any }:
		return v.SimpleRender(), nil
	case dataframe.DataFrame:
		return display.Table(v), v.Err
	case *dataframe.DataFrame:
		return Render(*v)
	case series.Series:
		if v.Err != nil {
			return nil, v.Err
		}
		return Render(dataframe.New(v))
	case mat.Matrix:
		return display.Matrix(v), nil
	case *plot.Plot:
		return renderFigure(*plotting.New("", v))
	}
	return nil, nil
}

// renderFigure adds a PNG to the figure's SVG, which Jupyter withholds in a
// notebook that was saved by someone else.
func renderFigure(figure plotting.Figure) (map[string]any, error) {
	if err := figure.Err(); err != nil {
		return nil, err
	}
	rendered := figure.SimpleRender()
	figure.DPI = screenDPI
	var png bytes.Buffer
	if figure.Write(&png, plotting.PNG) == nil { // it fails for letters that only the SVG can show
		rendered["image/png"] = png.Bytes()
	}
	return rendered, nil
}

// Plain shows values as fmt prints them, cut short if need be. It returns nil for none.
func Plain(values ...any) map[string]any {
	if len(values) == 0 {
		return nil
	}
	text := strings.TrimSuffix(fmt.Sprintln(values...), "\n")
	if len(text) > maxPlainBytes {
		text = strings.ToValidUTF8(text[:maxPlainBytes], "") + "… (fmt.Println prints it all)"
	}
	return map[string]any{display.Text: text}
}
