package laketest

import (
	"fmt"
	"os"
)

// HeedPermissions has later runs obey the modes of files even as root, and returns the folder. Root gives
// up only the right to override them, so it still owns all that the test has made.
func (w *Workdir) HeedPermissions() *Workdir {
	if os.Geteuid() == 0 {
		const overrides = "-dac_override,-dac_read_search"
		w.Launcher = []string{"setpriv", "--bounding-set=" + overrides, "--inh-caps=" + overrides}
	}
	return w
}

// LimitFileSize has later runs fail to write any file past a size, as on a full disk, and returns the folder.
func (w *Workdir) LimitFileSize(bytes int) *Workdir {
	const block = 512
	w.Launcher = []string{"sh", "-c", fmt.Sprintf(`ulimit -f %d && exec "$@"`, bytes/block), "sh"}
	return w
}
