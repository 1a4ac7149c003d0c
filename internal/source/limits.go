package source

import (
	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
)

const (
	// maxTotal bounds the files of one call together.
	maxTotal = 128 << 20
	// maxResult bounds the values of a result, each with its whole path. A small file can exceed
	// it, because a long key is repeated for each value below it, or one value is used many times.
	maxResult = 128 << 20
	// perValue stands for the memory that any value takes, however short it is.
	perValue = 16
)

var (
	errTotal = fault.New("the files are too large together: the limit for one call is %d MiB", maxTotal>>20).
			Hint("split them over several calls")
	errResult = fault.New("the result would be too large: the limit is %d MiB, counting each value with its whole path", maxResult>>20).
			Hint("keep a part with select or pick, or shorten the keys that have many values below them")
)

// CheckSize refuses a document whose result would be too large.
func CheckSize(doc *decrypt.Node) error {
	budget := maxResult
	if !spend(&budget, doc, 0) {
		return errResult
	}
	return nil
}

// spend takes n's part of a result off budget. It returns false as soon as that is used up.
func spend(budget *int, n *decrypt.Node, pathLength int) bool {
	if len(n.Items) == 0 {
		*budget -= pathLength + len(n.Text) + perValue
	}
	for i, item := range n.Items {
		segment := len("0.")
		if n.Kind == decrypt.Map {
			segment = len(n.Keys[i]) + len(".")
		}
		if !spend(budget, item, pathLength+segment) {
			return false
		}
	}
	return *budget >= 0
}
