package main

import (
	"cmp"
	"encoding"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
)

// parser is the value of a flag that a function reads. It has no default to show: the library's zero values are the defaults.
type parser func(text string) error

func (p parser) Set(text string) error { return p(text) }
func (p parser) String() string        { return "" }
func (p parser) Type() string          { return "VALUE" }

// spelled reads a value that knows its own spellings.
func spelled(v encoding.TextUnmarshaler) parser {
	return func(text string) error { return v.UnmarshalText([]byte(text)) }
}

// whole reads a whole number, no less than least.
func whole(v *int, least int) parser {
	return func(text string) (err error) {
		if *v, err = strconv.Atoi(text); err != nil || *v < least {
			return fmt.Errorf("give a whole number, %d or more", least)
		}
		return nil
	}
}

// wholeOr reads a whole number for an option whose zero value asks for a default, and stores zero as given.
func wholeOr(v *int, zero int) parser {
	return func(text string) error {
		err := whole(v, 0)(text)
		*v = cmp.Or(*v, zero)
		return err
	}
}

// number reads any finite number.
func number(v *float64) parser {
	return func(text string) (err error) {
		if *v, err = strconv.ParseFloat(text, 64); err != nil || math.IsNaN(*v) || math.IsInf(*v, 0) {
			return errors.New("give a number, such as 0.5 or 1e-4")
		}
		return nil
	}
}

// amount reads a number that is not negative.
func amount(v *float64) parser {
	return func(text string) error {
		if err := number(v)(text); err != nil || *v >= 0 {
			return err
		}
		return errors.New("give a number that is not negative")
	}
}

// amountOrNone reads an option whose zero value asks for a default, and where a negative value means none.
func amountOrNone(v *float64) parser {
	return func(text string) error {
		err := amount(v)(text)
		*v = cmp.Or(*v, -1)
		return err
	}
}

// amountOrAuto reads an option whose nil value asks for a default.
func amountOrAuto(v **float64) parser {
	return func(text string) error {
		if *v = nil; strings.EqualFold(text, "auto") {
			return nil
		}
		*v = new(float64)
		return amount(*v)(text)
	}
}

// guides reads "NAME=word,word" or "word,word", and adds it to the list.
func guides(list *[]nmf.Guide) parser {
	return func(text string) error {
		name, words, named := strings.Cut(text, "=")
		if !named {
			name, words = "", text
		}
		guide := nmf.Guide{Name: strings.TrimSpace(name)}
		for word := range strings.SplitSeq(words, ",") {
			if word = strings.TrimSpace(word); word != "" {
				guide.Words = append(guide.Words, word)
			}
		}
		if guide.Words == nil {
			return errors.New(`give words separated by commas, as in "War=army,navy"`)
		}
		*list = append(*list, guide)
		return nil
	}
}

// topicNames reads names, as one line of CSV, for the topics in order. One written
// "5=Name" goes to topic 5, and the next follows it.
func topicNames(names *[]string) parser {
	topic := 0
	return func(text string) error {
		reader := csv.NewReader(strings.NewReader(text))
		reader.TrimLeadingSpace, reader.LazyQuotes = true, true
		items, err := reader.Read()
		if err != nil {
			return errors.New(`give names separated by commas, as in "Law,War,5=Schools"`)
		}
		for _, item := range items {
			topic++
			if prefix, name, found := strings.Cut(item, "="); found {
				if n, err := strconv.Atoi(strings.TrimSpace(prefix)); err == nil {
					topic, item = n, name
				}
			}
			if topic < 1 || topic > nmf.MaxRank {
				return fmt.Errorf("topics are numbered from 1 to at most %d", nmf.MaxRank)
			}
			*names = append(*names, make([]string, max(0, topic-len(*names)))...)
			(*names)[topic-1] = strings.TrimSpace(item)
		}
		return nil
	}
}

// formats reads figure formats separated by commas.
func formats(list *[]plotting.Format) parser {
	return func(text string) error {
		for name := range strings.SplitSeq(text, ",") {
			var format plotting.Format
			if err := format.UnmarshalText([]byte(name)); err != nil {
				return err
			}
			*list = append(*list, format)
		}
		return nil
	}
}
