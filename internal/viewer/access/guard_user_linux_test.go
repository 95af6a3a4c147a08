package access

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"syscall"
	"testing"
)

// dialAs opens a socket that belongs to another user, which only root can do.
func dialAs(t *testing.T, user int) *http.Client {
	return &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: (&net.Dialer{Control: func(_, _ string, socket syscall.RawConn) error {
		return socket.Control(func(fd uintptr) { check(t, syscall.Fchown(int(fd), user, -1)) })
	}}).DialContext}}
}

func TestWithoutATokenOtherUsersOfTheMachineAreRefused(t *testing.T) {
	server := httptest.NewServer(NewGuard("", "", "", false)(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})))
	defer server.Close()
	wanted := map[int]int{os.Geteuid(): http.StatusOK}
	if os.Geteuid() == 0 {
		wanted[12345] = http.StatusForbidden
	}
	for user, want := range wanted {
		response, err := dialAs(t, user).Get(server.URL)
		check(t, err)
		if check(t, response.Body.Close()); response.StatusCode != want {
			t.Errorf("user %d got status %d, want %d", user, response.StatusCode, want)
		}
	}
}

const socketTable = `  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode
   0: 0100007F:1F90 0100007F:C000 01 00000000:00000000 00:00000000 00000000  1000        0 71
   1: 0100007F:C001 0100007F:1F90 05 00000000:00000000 00:00000000 00000000     0        0 0
   0: 0000000000000000FFFF00000100007F:C000 0000000000000000FFFF00000100007F:1F90 01 00000000:00000000 00:00000000 00000000  1001 0 72
`

func FuzzOwnerOfSocket(f *testing.F) {
	ownerAt := func(table, client string) (string, bool) {
		return ownerOfSocket(table, netip.MustParseAddrPort(client), netip.MustParseAddrPort("127.0.0.1:8080"))
	}
	user, _ := ownerAt(socketTable, "127.0.0.1:49152")
	if _, hasOwner := ownerAt(socketTable, "127.0.0.1:49153"); user != "1001" || hasOwner {
		f.Errorf("the client is user %q, want 1001; a closed socket has an owner: %t", user, hasOwner)
	}
	f.Add(socketTable)
	f.Fuzz(func(t *testing.T, table string) {
		if user, found := ownerAt(table, "127.0.0.1:49152"); found == (user == "") || !strings.Contains(table, user) {
			t.Errorf("got %q, %t", user, found)
		}
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
