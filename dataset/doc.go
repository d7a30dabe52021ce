// Package dataset reads the ±1 vectors and real weights that neurons take: one from a
// literal or a file, or many, with names and labels, from a table, an array or a directory.
//
// # Notations
//
//	-++-       signs, one entry per character
//	1,-1,1,1   numbers; the weights of sine and sign neurons may be any real numbers
//	0110       a truth table, also 0,1,1,0: 0 is +1 and 1 is −1
//	626/16     an integer label: 626 in 16 bits, most significant first, as a truth table
//
// Delimited ones, as in 1,1,1, are numbers. Joined ones, as in 111, are a truth table.
// A grid that is read as one vector is flattened in row-major order.
//
// # Files
//
// The format of a file is detected from its content, not from its name.
//
// A text file holds any of the notations, in rows or in one column, delimited by commas,
// semicolons, tabs or spaces, or in brackets as Python, NumPy and JSON print it. Titles, a
// header and a column of row names are recognized, and so are unambiguous decimal commas.
//
// A .npy array may have any boolean, integer or real dtype, in C or Fortran order. IDX
// and .npz files are read too, and any file may be gzip-compressed.
//
// An image (PNG, JPEG, GIF, BMP, TIFF, PBM, PGM, PPM) is composited over white, and a pixel
// darker than mid-gray is −1. A [ThresholdRule] binarizes tables of other values,
// and a [Scaling] maps them to continuous features.
//
// Ambiguous input is rejected with an [Error] that gives the position and the remedy.
package dataset
