package cli

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/netip"
	"net/url"
	"strings"

	"github.com/skip2/go-qrcode"
)

// links are the viewer's URLs. NetworkURL is the presenter's, from another machine.
type links struct {
	URL        string `json:"url"`
	NetworkURL string `json:"network_url,omitempty"`
	GuestURL   string `json:"guest_url,omitempty"`
}

// access is who can reach the viewer, and how.
type access struct {
	links
	token, guestToken string
	warning           string
}

// planAccess gives every viewer a token. The user's own lasts, so it serves no viewer whose link may cross a network or be shown to a room.
func planAccess(bound netip.AddrPort, share bool, addresses []interfaceAddress, ownToken func() (string, error)) (plan access) {
	link := func(host netip.Addr, token string) string {
		return (&url.URL{Scheme: "http", Host: netip.AddrPortFrom(host, bound.Port()).String(), Path: "/"}).JoinPath(token + "/").String()
	}
	inside, outside := bound.Addr().Unmap(), bound.Addr().Unmap()
	var err error
	if share || !inside.IsLoopback() {
		plan.token = rand.Text()
	} else if plan.token, err = ownToken(); err != nil {
		plan.warning = fmt.Sprintf("the link will not outlive this command, since its token cannot be kept: %v", err)
	}
	if inside.IsUnspecified() {
		var found bool
		inside = loopback
		if outside, found = networkAddress(addresses); !found {
			outside, plan.warning = loopback, "this machine is on no network, so no other can reach the viewer; join one and start again"
		}
	} else if share && inside.IsLoopback() {
		plan.warning = "--listen names a loopback address, so only guests on this machine can join; give just a port to reach the network"
	}
	plan.URL = link(inside, plan.token)
	if share {
		plan.guestToken = rand.Text()
		plan.GuestURL = link(outside, plan.guestToken)
	} else if outside != inside {
		plan.NetworkURL = link(outside, plan.token)
	}
	return plan
}

// drawQRCode draws the light modules, so on a terminal it sets white on black whatever the theme.
func drawQRCode(out io.Writer, link string, terminal bool) error {
	code, err := qrcode.New(link, qrcode.Low)
	if err != nil {
		return err
	}
	layout := "%s\n"
	if terminal {
		layout = "\x1b[97;40m%s\x1b[0m\n"
	}
	for line := range strings.Lines(code.ToSmallString(false)) {
		if _, err := fmt.Fprintf(out, layout, strings.TrimSuffix(line, "\n")); err != nil {
			return err
		}
	}
	return nil
}
