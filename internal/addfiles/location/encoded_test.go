package location

import "testing"

func TestAFolderThatMayBeBase64StillTellsItsFilesFromOthers(t *testing.T) {
	rules, path := FolderRules{IsKey: func(string) bool { return false }}, "/t/status=/a.parquet"
	if all, alike := rules.All(path), rules.Alike(path); len(all) != 0 || len(alike) != 1 {
		t.Errorf("its keys are %v, and its files go by %v", all, alike)
	}
}
