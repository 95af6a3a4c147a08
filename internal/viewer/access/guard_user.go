package access

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
)

// isOwnUser reports whether a request over loopback comes from a process of this one's user, or of root, which relays
// forwarded ports. Only Linux tells, so elsewhere it holds.
func isOwnUser(r *http.Request) bool {
	server, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	client, err := netip.ParseAddrPort(r.RemoteAddr)
	if !isTCP || err != nil {
		return true
	}
	for range 3 { // The tables can skip a row while sockets come and go.
		v4, _ := os.ReadFile("/proc/net/tcp") // One that is missing lists nothing.
		v6, _ := os.ReadFile("/proc/net/tcp6")
		table := string(v4) + string(v6)
		if !strings.Contains(table, ": ") {
			return true
		}
		if user, found := ownerOfSocket(table, client, server.AddrPort()); found {
			return user == "0" || user == strconv.Itoa(os.Geteuid())
		}
	}
	return false
}

// ownerOfSocket looks for the client's end of a connection in Linux's table. One that is closed has no inode and no owner.
func ownerOfSocket(table string, client, server netip.AddrPort) (user string, found bool) {
	const localField, remoteField, userField, inodeField = 1, 2, 7, 9
	local, remote := tableForms(client), tableForms(server)
	for row := range strings.Lines(table) {
		f := strings.Fields(row)
		if len(f) > inodeField && slices.Contains(local, f[localField]) && slices.Contains(remote, f[remoteField]) && f[inodeField] != "0" {
			return f[userField], true
		}
	}
	return "", false
}

// tableForms returns an address as the table writes it for a socket of either family.
func tableForms(address netip.AddrPort) (forms []string) {
	wide := address.Addr().As16()
	for _, bytes := range [][]byte{wide[:], address.Addr().Unmap().AsSlice()} {
		form := ""
		for word := range slices.Chunk(bytes, 4) {
			form += fmt.Sprintf("%08X", binary.NativeEndian.Uint32(word))
		}
		forms = append(forms, fmt.Sprintf("%s:%04X", form, address.Port()))
	}
	return forms
}
