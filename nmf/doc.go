// Package nmf fits non-negative matrix factorizations and judges them.
//
// One notation holds throughout:
//
//	X (documents by terms) ~ W (documents by topics) H (topics by terms)
//
// [Fit] takes any gonum matrix and returns a [Model], whichever of the three
// kinds was asked for. When the matrix is a [dataset.Matrix], its ids, terms,
// times and metadata travel with the model into every table, figure and report.
// The package never reweights a matrix on its own.
package nmf
