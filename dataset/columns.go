package dataset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
	"github.com/nmfkit/nmfkit/dataset/internal/text"
	"github.com/nmfkit/nmfkit/internal/parallel"
)

// The usual names for each role, as headerKey spells them, best first.
var (
	textNames = nameList("text,texts,full text,body,content,contents,document,abstract,message,review,comment,comments,speech,transcript," +
		"tweet,post,article,passage,paragraph,sentence,response,answer,description,summary,texto,texte,testo,tekst,inhalt,текст,文本,本文")
	idNames = nameList("id,doc id,document id,docid,documentid,identifier,uuid,doc,docs,document,key,name,filename,file,row," +
		"respondent,participant,subject,member,patient,student,person,sample,user,customer,case,record,obs,code,number,no,nr,pid,uid")
	// Where a table has several times, the finer and more complete come first.
	timeNames = nameList("date,datetime,timestamp,time,created at,published,period,wave,year,t,timestep,snapshot,quarter,month,week,day,hour," +
		"data,fecha,datum,дата,日期,日付,ano,año,anno,année,annee,jahr,jaar,год,yr")
	calendarNames   = nameList("time,period,quarter,month,week,day,data,дата,日期,日付")
	yearNames       = nameList("year,ano,año,anno,année,annee,jahr,jaar,год,yr")
	termColumnNames = nameList("term,word,token,lemma,ngram,bigram,feature,item,product,movie,gene,variable,column,col,j")
	valueNames      = nameList("count,counts,n,weight,value,freq,frequency,tf,rating,score,amount,quantity,w,v,x")
	groupNames      = nameList("label,labels,class,group,category,cluster,target")
	edgeNames       = [][2]string{
		{"source", "target"}, {"src", "dst"}, {"src", "dest"}, {"src", "tgt"}, {"from", "to"}, {"sender", "receiver"}, {"sender", "recipient"},
		{"source", "destination"}, {"origin", "destination"}, {"node1", "node2"}, {"node 1", "node 2"}, {"node a", "node b"}, {"u", "v"},
	}
)

func nameList(names string) []string { return strings.Split(names, ",") }

// isRoleName reports whether a cell is a usual column name, and so a sign of the header.
func isRoleName(name string) bool {
	key := headerKey(name)
	return len(key) > 1 && slices.ContainsFunc([][]string{textNames, idNames, timeNames, termColumnNames, valueNames, groupNames, edgeNames[0][:]},
		func(names []string) bool { return slices.Contains(names, key) })
}

// A column is what the sample shows of one column of a table.
type column struct {
	table *table.Table
	index int
	key   string
	taken bool // by a role
	ticks bool // a mark is 1, and a blank 0

	blanks, missing, numbers, flags, others int     // cells of each class
	words                                   float64 // in a cell, on average, among those that have any
}

func profile(t *table.Table) []*column {
	const measuredCells, measuredBytes = 200, 2000
	columns := make([]*column, len(t.Header))
	parallel.For(0, len(columns), func(_, j int) {
		c := &column{table: t, index: j, key: headerKey(t.Header[j])}
		words := 0
		for _, row := range t.Sample {
			switch value := row.Cells[j]; cell.Classify(value) {
			case cell.Blank:
				c.blanks++
			case cell.Missing:
				c.missing++
			case cell.Number:
				c.numbers++
			case cell.Flag, cell.Letter:
				c.flags++
			case cell.Other:
				if c.others++; c.others <= measuredCells {
					words += text.Words(value[:min(len(value), measuredBytes)])
				}
			}
		}
		c.words = float64(words) / float64(max(1, min(c.others, measuredCells)))
		columns[j] = c
	})
	findTicks(columns)
	return columns
}

func isTick(s string) bool {
	return slices.Contains([]string{"x", "X", "×", "✓", "✔", "✔\ufe0f", "✅", "☑"}, strings.TrimSpace(s))
}

// findTicks takes for flags the columns of a checklist, whose cells are ticked or blank.
func findTicks(columns []*column) {
	ticked := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool {
		return c.others == 0 || c.others < c.filled() || slices.ContainsFunc(c.values(), func(s string) bool { return !isTick(s) })
	})
	if len(ticked) < 2 || !slices.ContainsFunc(ticked, func(c *column) bool { return c.blanks > 0 }) {
		return
	}
	for _, c := range columns {
		// A column with no tick so far belongs to the list if it lies within it.
		if _, has := slices.BinarySearchFunc(ticked, c.index, func(c *column, index int) int { return c.index - index }); has ||
			c.blanks == len(c.table.Sample) && c.index > ticked[0].index && c.index < ticked[len(ticked)-1].index {
			c.ticks, c.flags, c.others, c.blanks = true, c.others+c.blanks, 0, 0
		}
	}
}

func (c *column) name() string { return c.table.ColumnName(c.index) }

// label is the column's name as metadata.
func (c *column) label() string {
	if name := c.table.Header[c.index]; name != "" {
		return name
	}
	return "column " + c.name()
}

func (c *column) filled() int { return c.numbers + c.flags + c.others }

// values returns the sampled cells that are neither blank nor missing.
func (c *column) values() []string {
	values := make([]string, 0, c.filled())
	for _, row := range c.table.Sample {
		if value := row.Cells[c.index]; !cell.IsAbsent(value) {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}

// isNumeric goes by the majority, so that a slip in a column of numbers is an
// error and does not turn it into metadata. The F of an M/F column is no flag.
func (c *column) isNumeric() bool {
	switch {
	case c.numbers == 0 && c.missing+c.others > 0 && (c.rank(termColumnNames[:2]) >= 0 || c.hasIDName()):
		return false // NA, null and true can be terms and ids.
	case c.numbers >= c.others:
		return true
	}
	return c.numbers+c.flags >= 2*c.others && slices.ContainsFunc(c.values(), func(s string) bool { return cell.Classify(s) == cell.Flag })
}

func (c *column) isLabel() bool { return !c.isNumeric() }

// isDistinct reports whether the column could name the rows.
func (c *column) isDistinct() bool { return c.blanks == 0 && c.filled() > 0 && isDistinct(c.values()) }

// wholes returns the column's values if they are all whole numbers. pandas writes 1790.0 in a column with gaps.
func (c *column) wholes() []int64 {
	if c.numbers == 0 || c.numbers < c.filled() {
		return nil
	}
	wholes := make([]int64, 0, c.numbers)
	for _, row := range c.table.Sample {
		value := row.Cells[c.index]
		if n, ok := cell.Whole(strings.TrimSuffix(strings.TrimSpace(value), ".0")); ok {
			wholes = append(wholes, n)
		} else if !cell.IsAbsent(value) {
			return nil
		}
	}
	return wholes
}

func (c *column) isYears() bool {
	wholes := c.wholes()
	return wholes != nil && slices.Min(wholes) >= 1500 && slices.Max(wholes) <= 2100
}

// dateShare returns the share of the values that are dates.
func (c *column) dateShare() float64 {
	const enough, mostWords = 50, 10
	if c.others == 0 || c.words > mostWords {
		return 0
	}
	values, dates := c.values(), 0
	values = values[:min(len(values), enough)]
	for _, value := range values {
		if year, _ := cell.Whole(value); cell.IsDate(value) || year >= 1000 && year <= 2100 {
			dates++
		}
	}
	return float64(dates) / float64(len(values))
}

// isIndex reports whether the column is the row names that R and pandas add.
func (c *column) isIndex() bool {
	switch name := c.table.Header[c.index]; {
	case !c.table.Named || c.filled() == 0:
		return false
	case strings.HasPrefix(name, "Unnamed: 0") || strings.HasPrefix(name, "__index_level_") || name == "...1" || name == "Row.names":
		return true
	case name == "X" || name == "index" || name == "level_0" || name == "#":
		wholes := c.wholes()
		return c.index <= 1 && isConsecutive(wholes) && wholes[0] <= 1
	default:
		return name == "" && c.index == 0
	}
}

// isCodes reports whether the values are distinct and padded with zeros, as 007 is.
func (c *column) isCodes() bool {
	return slices.ContainsFunc(c.values(), func(s string) bool { return len(s) > 1 && s[0] == '0' && s[1]-'0' <= 9 }) && c.isDistinct()
}

func isConsecutive(wholes []int64) bool {
	return len(wholes) > 1 && slices.IsSorted(wholes) && wholes[len(wholes)-1]-wholes[0] == int64(len(wholes)-1) && len(slices.Compact(slices.Clone(wholes))) == len(wholes)
}

// hasIDName reports whether the name is like "id" or "user_id", which no term is.
func (c *column) hasIDName() bool {
	name := c.table.Header[c.index]
	return c.key == "id" || strings.HasSuffix(c.key, " id") || strings.HasPrefix(c.key, "id ") || slices.Contains(idNames[:7], c.key) ||
		len(name) > 3 && name[len(name)-3] >= 'a' && (strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "ID"))
}

// rank returns the place of the column's name in a list, or -1.
func (c *column) rank(names []string) int { return slices.Index(names, c.key) }

// A timeSign is why a column may hold the times. Lower is stronger.
type timeSign int

const (
	namedDates timeSign = iota
	namedYears          // or other numbers that are dates
	anyDates
	namedNumbers
	anyYears
	noTimes
)

func (c *column) hasTimeName() bool {
	return c.rank(timeNames) >= 0 || slices.ContainsFunc(strings.Fields(c.key), func(word string) bool {
		return slices.Contains([]string{"date", "time", "year", "timestamp", "datetime", "created", "published"}, word)
	}) || c.table.Header[c.index] != c.key && (strings.HasSuffix(c.key, "date") || strings.HasSuffix(c.key, "year") || c.key == "createdat")
}

func (c *column) timeSign() timeSign {
	named, dates := c.hasTimeName(), c.dateShare()
	switch {
	case named && dates >= 0.5:
		return namedDates
	case dates == 1 && c.filled() == len(c.table.Sample):
		return anyDates
	case c.numbers == 0 || !c.isNumeric():
		return noTimes
	case named && (c.isYears() || c.isLargeTime()):
		return namedYears
	case c.rank(timeNames) >= 0 && c.key != "data":
		return namedNumbers
	case c.isYears() && c.filled() == len(c.table.Sample) && !c.hasIDName():
		return anyYears
	}
	return noTimes
}

// hasDateName reports whether the name promises a calendar date, which "time" and "wave" do not.
func (c *column) hasDateName() bool {
	return slices.ContainsFunc([]string{"date", "datum", "fecha", "stamp", "created", "published"}, func(part string) bool { return strings.Contains(c.key, part) })
}

// isLargeTime reports whether the numbers are like 20200331, 1,790, Unix times or, under a name that suits them, spreadsheet dates.
func (c *column) isLargeTime() bool {
	least := 8
	if c.hasDateName() {
		least = 5
	}
	onCalendar := c.rank(calendarNames) >= 0
	return !slices.ContainsFunc(c.values(), func(s string) bool {
		_, isYear := cell.GroupedYear(s)
		return !isYear && (!onCalendar || !cell.IsRecentSerial(s)) && len(s)-len(strings.TrimLeft(s, "0123456789")) < least
	})
}

// best returns the column that comes first in some order, or nil if there are none.
func best(columns []*column, order func(*column) int) *column {
	if len(columns) == 0 {
		return nil
	}
	return slices.MinFunc(columns, func(a, b *column) int { return cmp.Compare(order(a), order(b)) })
}
