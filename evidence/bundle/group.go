package bundle

import (
	"errors"
	"path/filepath"
	"strings"
)

// A Group is some files that are checked together, by their places in a list.
type Group struct {
	Files    []int
	Unpacked bool // they are an archive's files; otherwise there is one, a bundle or a zip file
}

// ErrOnlyLists means that registers were chosen with none of their bundles.
var ErrOnlyLists = errors.New("that only lists bundles: choose the " + Extension + " files too")

// Groups sorts the files that a person chose. A register or a draw makes one archive with the bundles of its
// folder, even if none is left. Neither counts as a bundle, and nor does a register that was saved under
// another name.
func Groups(names []string) (groups []Group, err error) {
	listed := map[string]bool{}
	for _, name := range names {
		if IsListName(name) {
			listed[filepath.Dir(name)] = true
		}
	}
	archives, hasBundle := map[string]int{}, false
	for i, name := range names {
		folder, isList := filepath.Dir(name), IsListName(name)
		switch at, begun := archives[folder]; {
		case !isList && strings.EqualFold(filepath.Ext(name), ".csv"):
			continue
		case !isList && (!listed[folder] || !IsBundleName(name)):
			groups = append(groups, Group{Files: []int{i}})
		case begun:
			groups[at].Files = append(groups[at].Files, i)
		default:
			archives[folder], groups = len(groups), append(groups, Group{[]int{i}, true})
		}
		hasBundle = hasBundle || !isList
	}
	if !hasBundle {
		return nil, ErrOnlyLists
	}
	return groups, nil
}
