// Package dataset turns files and Gota dataframes into one labelled sparse
// matrix, with documents in rows and terms in columns.
//
// [Read] finds the format and the columns of a file by itself. [FromText],
// [FromWide], [FromLong] and [FromEdges] apply the same rules to a dataframe,
// and [FromMatrix] labels numbers that are already in memory. None of them
// weights the result: call [Matrix.TFIDF], [Matrix.Binary] or [Matrix.Log].
package dataset
