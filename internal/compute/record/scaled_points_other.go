//go:build !amd64

package record

func (*scaledPoints) decodeFast() (rows int) { return 0 }

func (*scaledPoints) encodeFast() (rows int) { return 0 }
