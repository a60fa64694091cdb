// Package tabular defines rows and their types for all formats with columns, and turns a file's columns into your
// records.
//
// A program that only reads needs [Row], [Schema] and the values that Go has no type for: [Decimal], [Date],
// [LocalTime] and [TimeOfDay]. The rest of the package is for the author of a format.
//
// # Writing a format with columns
//
// A format whose objects have typed columns implements three interfaces. The example of [Files] is a whole format.
//
//   - [Files] says how an object is fetched, and opens the object.
//   - [File] has the object's schema, and starts a scan.
//   - [Scanner] moves from one [Run] of rows to the next, and decodes the rows to a [Vector].
//
// This package applies conditions, partitions and optional columns, and makes the records. The forms of record are
// called shapes. Each format's package offers four, and Print is for jobs that turn each row into text:
//
//	                                                  ┌▶ Structs   a row as your struct
//	                                                  ├▶ Rows      a row of any schema
//	File ──▶ vectors ──▶ rows that meet the condition ┼▶ Print     the same row, lent, with its text
//	                                                  ├▶ Batches   many rows as a struct of slices
//	                                                  └▶ Count     an empty record for each row
//
// So Structs[Order](yourFiles, StructOptions{}) is an [inputformat.Format]. It reads a range in these steps:
//
//  1. The shape binds its struct's fields, or its column names, to the file's schema. The result is a [Request]: the
//     columns to test, the columns to output, and the [Predicate].
//  2. It reads the tested columns of up to 1,024 rows, and applies the predicate.
//  3. It reads the output columns, from the first row that passed to the last. If no row passed, it reads no output.
//  4. It makes records of the rows that passed, a column at a time.
//
// # Making a format faster
//
// All of these are optional:
//
//   - To decode only the wanted columns, follow [Request.Tested] and [Request.Output].
//   - To leave out parts of a file by their statistics, call [Comparison.MayMeet] for the comparisons of
//     [Request.Predicate].
//   - To ask a bloom filter, look up the values of [Comparison.Listed].
//   - To skip the values of the rows that fail a condition, implement [PickingScanner].
//   - To have a condition test each distinct value only once, return a dictionary: see [Vector.Index].
//   - To fetch bytes before a range's turn, implement [File.Spans], and set the layout's Foresee to [Query.Foresee].
//
// # Writing a table format
//
// A table format is a [Files] that wraps the Files of its data files, such as parquet.Files{}, and whose layout has a
// [Table].
//
//   - To name the data files in place of a listing, set Table.List, which gets a [TableRequest]. [Query.Request]
//     returns the predicate for the table's schema.
//   - To tell a file's reader the schema and the file's deletes, set [inputformat.Object.Table]. That [TablePart]
//     travels in the splits.
//   - To rename, add or convert columns, return the table's schema from [File.Schema], translate the [Request] to the
//     file's columns, and map the file's vectors to the table's columns.
//   - To leave out deleted rows, set their [Vector.Valid] to false in the outermost vector that [Scanner.ReadTested]
//     returns. This package drops such a row as it drops a row that fails the condition. If rows are deleted
//     by position, set [Request.NeedsRowNumbers].
//   - To report the snapshot, and to be read in shards, call TableRequest.Chose.
//   - To name one file several times, as a read of changes does, set TablePart.Change.
//   - To be read by an incremental job, call TableRequest.Since and TableRequest.Listed.
//
// This command describes each field of those types:
//
//	go doc -all github.com/inputformat/inputformat/internal/tablehook
package tabular
