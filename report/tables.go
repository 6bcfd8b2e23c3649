package report

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html/template"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/nmfkit/nmfkit/internal/frame"
	"github.com/nmfkit/nmfkit/internal/spell"
)

type table struct {
	Header   []cell
	Rows     [][]cell
	Note     string
	Download download
}

type cell struct {
	Text   string
	Number bool
}

func newTable(name string, df dataframe.DataFrame) (*table, error) {
	const mostRows, mostColumns = 200, 30
	if df.Err != nil {
		return nil, df.Err
	}
	rows, columns := df.Dims()
	t := &table{Rows: make([][]cell, min(rows, mostRows))}
	types := df.Types()
	for j, name := range df.Names()[:min(columns, mostColumns)] {
		number := types[j] == series.Float || types[j] == series.Int
		t.Header = append(t.Header, cell{name, number})
		for i := range t.Rows {
			text := df.Elem(i, j).String()
			if types[j] == series.Float {
				text = spell.Number(df.Elem(i, j).Float(), 3)
			}
			t.Rows[i] = append(t.Rows[i], cell{text, number})
		}
	}
	if rows > mostRows || columns > mostColumns {
		t.Note = fmt.Sprintf("Showing %d of %s and %d of %s.", len(t.Rows), spell.Count(rows, "row", "rows"), len(t.Header), spell.Count(columns, "column", "columns"))
	}
	var err error
	t.Download, err = newDownload(name, "", df)
	return t, err
}

// A download is a CSV file held in a link, so that it works without JavaScript.
type download struct {
	Name, About string
	Link        template.HTMLAttr
}

func newDownload(name, about string, df dataframe.DataFrame) (download, error) {
	var file bytes.Buffer
	if err := frame.WriteCSV(&file, df); err != nil {
		return download{}, err
	}
	link := `href="data:text/csv;charset=utf-8;base64,` + base64.StdEncoding.EncodeToString(file.Bytes()) + `"`
	return download{name + ".csv", about, template.HTMLAttr(link)}, nil
}
