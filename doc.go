// Package nmfkit is a toolkit for non-negative matrix factorization. It holds
// no code of its own. Data flows through the packages below it:
//
//	dataset   files and Gota dataframes -> one labelled sparse matrix
//	nmf       matrix -> a classic, logistic or temporal model, and its tables
//	plotting  model -> figures
//	report    model and figures -> one HTML file
//
// The command nmfreport runs all four.
package nmfkit
