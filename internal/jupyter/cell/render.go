package cell

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/nmfkit/nmfkit/internal/display"
)

// maxPlainBytes keeps a stray slice of a million numbers from freezing the page.
const maxPlainBytes = 10_000

// Render returns how a cell shows value, by MIME type, or nil if it is not
// one of ours, Gota's or gonum's. A dataframe or figure that holds an error yields it.
func Render(value any) (map[string]any, error) {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && v.IsNil() {
		return map[string]any{display.Text: fmt.Sprintf("(%T)(nil)", value)}, nil
	}
	switch v := value.(type) {
	case interface{ SimpleRender() map[string]any }:
		if fallible, ok := v.(interface{ Err() error }); ok && fallible.Err() != nil {
			return nil, fallible.Err()
		}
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
		return renderPlot(v)
	}
	return nil, nil
}

func renderPlot(p *plot.Plot) (map[string]any, error) {
	drawing, err := p.WriterTo(16*vg.Centimeter, 10*vg.Centimeter, "svg")
	if err != nil {
		return nil, err
	}
	var svg strings.Builder
	if _, err := drawing.WriteTo(&svg); err != nil {
		return nil, err
	}
	return map[string]any{"image/svg+xml": svg.String(), display.Text: strings.TrimSpace("Plot " + p.Title.Text)}, nil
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
