package cli

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strings"
	"testing"
)

func TestListenAddresses(t *testing.T) {
	for _, test := range []struct {
		text  string
		share bool
		want  string
	}{
		{"", false, "[127.0.0.1:8080 127.0.0.1:0]"},
		{"", true, "[0.0.0.0:8080 0.0.0.0:0]"},
		{"9000", false, "[127.0.0.1:9000]"},
		{"9000", true, "[0.0.0.0:9000]"},
		{":0", false, "[127.0.0.1:0]"},
		{"LocalHost:1", true, "[127.0.0.1:1]"},
		{"[::1]:80", false, "[[::1]:80]"},
		{"192.0.2.1:80", false, "[192.0.2.1:80]"},
	} {
		var address listenAddress
		if test.text != "" {
			address = must(parseListen(test.text))
		}
		if got := fmt.Sprint(address.candidates(test.share)); got != test.want {
			t.Errorf("%+v gave %s", test, got)
		}
	}
	for _, text := range []string{"localhost.example:80", "127.0.0.1", "65536", "-1"} {
		if _, err := parseListen(text); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestViewTakesAFreePortWhenItsUsualOneIsTaken(t *testing.T) {
	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { check(taken.Close()) }()
	usual := netip.MustParseAddrPort(taken.Addr().String())
	listener := must(listen([]netip.AddrPort{usual, netip.AddrPortFrom(loopback, 0)}))
	defer func() { check(listener.Close()) }()
	if got := netip.MustParseAddrPort(listener.Addr().String()); got.Addr() != loopback || got == usual {
		t.Errorf("with %s taken, it listened on %s", usual, got)
	}
	voxcast(t, "view --no-open --listen", usual.String()).failed(t, exitFailed, usual.String(), "--listen")
}

// interfaces reads "NAME=ADDRESS" words. A name that starts with "down" is not running.
func interfaces(words string) (list []interfaceAddress) {
	for word := range strings.FieldsSeq(words) {
		name, ip, _ := strings.Cut(word, "=")
		flags := net.FlagUp | net.FlagRunning | map[string]net.Flags{"lo": net.FlagLoopback, "ppp0": net.FlagPointToPoint}[name]
		if strings.HasPrefix(name, "down") {
			flags = net.FlagUp
		}
		list = append(list, interfaceAddress{name, flags, netip.MustParseAddr(ip)})
	}
	return list
}

func TestGuestsGetTheAddressOfTheRoomsNetwork(t *testing.T) {
	for words, want := range map[string]string{
		"lo=127.0.0.1 docker0=172.17.0.1 wlan0=fe80::1 wlan0=2001:db8::1 wlan0=192.168.1.5": "192.168.1.5",
		"utun3=10.8.0.2 ppp0=10.9.0.2 vEthernet=172.20.0.1 en0=198.51.100.7":                "198.51.100.7",
		"eth0=198.51.100.7 eth1=10.0.0.3 eth2=10.0.1.3":                                     "10.0.0.3",
		"down0=192.168.1.5 eth0=169.254.3.3 eth0=2001:db8::1":                               "2001:db8::1",
		"lo=10.255.255.254 tailscale0=100.64.0.9":                                           "100.64.0.9",
		"lo=127.0.0.1 lo=::1 eth0=fe80::1":                                                  "invalid IP",
	} {
		if got, found := networkAddress(interfaces(words)); got.String() != want || found != got.IsValid() {
			t.Errorf("%s gave %v, %v; want %s", words, got, found, want)
		}
	}
}

func TestEveryViewerHasTokensAndOnlyAPrivateOneTheUsersOwn(t *testing.T) {
	const wifi = "wlan0=192.168.1.5"
	seen := map[string]bool{}
	for _, test := range []struct {
		bound, interfaces string
		share, warns      bool
		want              links
	}{
		{"127.0.0.1:81", wifi, false, false, links{URL: "http://127.0.0.1:81/own/"}},
		{"127.0.0.1:81", wifi, true, true, links{URL: "http://127.0.0.1:81/host/", GuestURL: "http://127.0.0.1:81/guest/"}},
		{"[::]:81", wifi, true, false, links{URL: "http://127.0.0.1:81/host/", GuestURL: "http://192.168.1.5:81/guest/"}},
		{"[::]:81", "en0=2001:db8::1", true, false, links{URL: "http://127.0.0.1:81/host/", GuestURL: "http://[2001:db8::1]:81/guest/"}},
		{"0.0.0.0:81", "", true, true, links{URL: "http://127.0.0.1:81/host/", GuestURL: "http://127.0.0.1:81/guest/"}},
		{"0.0.0.0:81", wifi, false, false, links{URL: "http://127.0.0.1:81/host/", NetworkURL: "http://192.168.1.5:81/host/"}},
		{"192.0.2.1:81", wifi, false, false, links{URL: "http://192.0.2.1:81/host/"}},
		{"192.0.2.1:81", wifi, true, false, links{URL: "http://192.0.2.1:81/host/", GuestURL: "http://192.0.2.1:81/guest/"}},
	} {
		plan := planAccess(netip.MustParseAddrPort(test.bound), test.share, interfaces(test.interfaces), func() (string, error) { return "own", nil })
		want := strings.NewReplacer("host", plan.token, "guest", plan.guestToken).Replace(fmt.Sprint(test.want))
		if fmt.Sprint(plan.links) != want || (plan.warning != "") != test.warns {
			t.Errorf("%+v gave %+v", test, plan)
		}
		for _, token := range []string{plan.token, plan.guestToken} {
			if token != "" && !strings.HasSuffix(test.want.URL, "/own/") && (seen[token] || !regexp.MustCompile(`^\w{26}$`).MatchString(token)) {
				t.Errorf("the token %q is short or was used before", token)
			}
			seen[token] = true
		}
	}
}
