package pages

import "golang.org/x/sys/unix"

// preferHuge asks for whole huge pages to be backed as such. It is only advice, so it may fail.
func preferHuge(bytes []byte) { _ = unix.Madvise(bytes, unix.MADV_HUGEPAGE) }
