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
//
// # Fitting
//
// [Choose] picks a kind and a weighting, as the nmfreport command does.
// [CompareRanks] and [FitBestRank] find the rank, which in this package's names
// is the number of topics. [FitBatches] and [Model.Update] read rows from disk.
// [Model.Transform] weighs new rows, and [Model.Save] and [Load] keep a model.
//
// The zero value of an option asks for its default. Where zero is a setting of
// its own, as with Smoothing, Sparsity and Ridge, give it through [Fixed].
//
// # Results
//
// These methods of [Model] return a Gota dataframe. Those with a star have a twin
// with Data after its name, such as [Model.SharesData], which returns the same
// result as plain Go values.
//
//	Topics     TopTerms, ScoredTerms*, Shares*, Quality*, TermTopics
//	Documents  TopDocuments*, DocumentShares*, DocumentTopics,
//	           SimilarDocuments, Residuals, FittedCells
//	Groups     SharesByGroup*, SharesByPeriod*
//	Temporal   TopTermsByPeriod*, ChangingTerms*, TermTrajectories*, Drift*
//	Networks   Communities*
//	Logistic   LikeliestAbsent
//
// These return Go values:
//
//	Factors    W, H, PeriodH, Intercept, TermProbabilities, Reconstruct
//	Topics     TopicNames, TopicOf, TopicSimilarity, TermShares
//	Documents  Outliers, RowsOf
//	The fit    Warnings, Stop, Explained, History, Settings, SmoothingTrials
//	Logistic   Probabilities
//
// [Evaluation], [Stability], [Comparison] and [RankComparison] hold scores, and
// their Table method gives the dataframe. A method named With... returns a changed
// copy of the model, and one named Measure... computes afresh, by its options.
package nmf
