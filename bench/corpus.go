package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
)

// zipfCorpus is documents that each draw on two topics. A topic reorders all
// but the commonest terms of one Zipf law.
type zipfCorpus struct {
	documents, terms, topics int
	length                   int  // distinct terms in a document
	skewed                   bool // lengths vary around that, by a log-normal law
}

// each visits the documents, with their terms in order. counts is indexed by term.
func (z zipfCorpus) each(visit func(document int, used, counts []int)) {
	const shared = 20
	rng := rand.New(rand.NewPCG(3, 4))
	orders := make([][]int, z.topics)
	for t := range orders {
		orders[t] = make([]int, z.terms)
		for j := range orders[t] {
			orders[t][j] = j
		}
		// Shuffling within bands of rank keeps the whole corpus close to a Zipf law too.
		for lo := shared; lo < z.terms; lo *= 16 {
			band := orders[t][lo:min(z.terms, 16*lo)]
			rng.Shuffle(len(band), func(a, b int) { band[a], band[b] = band[b], band[a] })
		}
	}
	counts := make([]int, z.terms)
	for i := range z.documents {
		mix := [3]int{rng.IntN(z.topics), rng.IntN(z.topics)}
		mix[2] = mix[0]
		length := z.length
		if z.skewed {
			length = min(z.terms/2, 1+int(float64(length)*math.Exp(rng.NormFloat64()-0.5)))
		}
		var used []int
		for len(used) < length {
			j := orders[mix[rng.IntN(3)]][int(math.Pow(float64(z.terms+1), rng.Float64()))-1]
			if counts[j]++; counts[j] == 1 {
				used = append(used, j)
			}
		}
		slices.Sort(used)
		visit(i, used, counts)
		for _, j := range used {
			counts[j] = 0
		}
	}
}

func (z zipfCorpus) writeMarket(out io.Writer) {
	entries := z.documents * z.length
	if z.skewed {
		entries = 0
		z.each(func(_ int, used, _ []int) { entries += len(used) })
	}
	fmt.Fprintf(out, "%%%%MatrixMarket matrix coordinate integer general\n%d %d %d\n", z.documents, z.terms, entries)
	z.each(func(i int, used, counts []int) {
		for _, j := range used {
			fmt.Fprintln(out, i+1, j+1, counts[j])
		}
	})
}

func word(term int) string {
	return "q" + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(term))
}

func textOf(used, counts []int) string {
	var text strings.Builder
	for _, j := range used {
		text.WriteString(strings.Repeat(word(j)+" ", counts[j]))
	}
	return text.String()
}

func (z zipfCorpus) writeTexts(out io.Writer) {
	fmt.Fprintln(out, "id,date,group,text")
	z.each(func(i int, used, counts []int) {
		fmt.Fprintf(out, "d%d,%d,g%d,%s\n", i, 2000+20*i/z.documents, i%5, textOf(used, counts))
	})
}

func (z zipfCorpus) writeJSONLines(out io.Writer) {
	z.each(func(i int, used, counts []int) {
		fmt.Fprintf(out, "{\"id\": \"d%d\", \"text\": %q}\n", i, textOf(used, counts))
	})
}

func (z zipfCorpus) writeLong(out io.Writer) {
	fmt.Fprintln(out, "document,term,count")
	z.each(func(i int, used, counts []int) {
		for _, j := range used {
			fmt.Fprintf(out, "d%d,%s,%d\n", i, word(j), counts[j])
		}
	})
}

func (z zipfCorpus) writeEdges(out io.Writer) {
	fmt.Fprintln(out, "time,source,target,weight")
	z.each(func(i int, used, counts []int) {
		for _, j := range used {
			fmt.Fprintf(out, "%d,%s,%s,%d\n", 2000+20*i/z.documents, word(i%z.terms), word(j), counts[j])
		}
	})
}

func (z zipfCorpus) writeWide(out io.Writer) {
	fmt.Fprint(out, "id")
	for j := range z.terms {
		fmt.Fprint(out, ",", word(j))
	}
	z.each(func(i int, used, counts []int) {
		fmt.Fprint(out, "\nd", i)
		next := 0
		for _, j := range used {
			fmt.Fprint(out, strings.Repeat(",0", j-next), ",", counts[j])
			next = j + 1
		}
		fmt.Fprint(out, strings.Repeat(",0", z.terms-next))
	})
}

func writeFile(path string, write func(io.Writer)) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	write(out)
	return errors.Join(out.Flush(), file.Close())
}
