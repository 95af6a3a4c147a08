package cli

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const defaultPort = 8080

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// listenAddress is as much as the user gave of --listen.
type listenAddress struct {
	host netip.Addr
	port *uint16
}

// parseListen takes HOST:PORT, :PORT or PORT.
func parseListen(text string) (address listenAddress, err error) {
	host, portText, err := net.SplitHostPort(text)
	if err != nil {
		portText = text
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return address, fmt.Errorf("give a port from 0 to 65535, or an address such as %s:%d", loopback, defaultPort)
	}
	address.port = new(uint16(port))
	if strings.EqualFold(host, "localhost") {
		address.host = loopback
	} else if address.host, err = netip.ParseAddr(host); err != nil && host != "" {
		return address, errors.New("give the host as localhost or an IP address; 0.0.0.0 means all of this machine's")
	}
	return address, nil
}

// candidates returns the addresses to try, in order.
func (l listenAddress) candidates(share bool) []netip.AddrPort {
	host := loopback
	if l.host.IsValid() {
		host = l.host
	} else if share {
		host = netip.IPv4Unspecified()
	}
	if l.port != nil {
		return []netip.AddrPort{netip.AddrPortFrom(host, *l.port)}
	}
	return []netip.AddrPort{netip.AddrPortFrom(host, defaultPort), netip.AddrPortFrom(host, 0)}
}

// listen opens the first address that is free.
func listen(candidates []netip.AddrPort) (listener net.Listener, err error) {
	for _, address := range candidates {
		if listener, err = net.Listen("tcp", address.String()); err == nil {
			return listener, nil
		}
		err = fmt.Errorf("cannot listen on %s (%w); choose another address with --listen, where port 0 picks a free one",
			address, errors.Unwrap(err))
	}
	return nil, err
}

// interfaceAddress is one address of a network interface.
type interfaceAddress struct {
	name  string
	flags net.Flags
	ip    netip.Addr
}

// machineAddresses leaves out what the system will not list.
func machineAddresses() (found []interfaceAddress) {
	interfaces, _ := net.Interfaces()
	for _, card := range interfaces {
		addresses, _ := card.Addrs()
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				found = append(found, interfaceAddress{card.Name, card.Flags, prefix.Addr()})
			}
		}
	}
	return found
}

// virtualInterface matches the networks of containers, virtual machines and VPNs, which a phone in the room is not on.
var virtualInterface = regexp.MustCompile(`(?i)^(docker|br-|bridge\d|veth|virbr|vmnet|vmware|vbox|virtualbox|lx[cd]br|podman|cni|flannel|u?tun|tap|wg|tailscale|zt)`)

// networkAddress returns the address that a guest in the same room most likely reaches, if there is any.
func networkAddress(addresses []interfaceAddress) (netip.Addr, bool) {
	usable := slices.DeleteFunc(slices.Clone(addresses), func(a interfaceAddress) bool {
		return a.flags&net.FlagRunning == 0 || a.flags&net.FlagLoopback != 0 || !a.ip.IsGlobalUnicast()
	})
	if len(usable) == 0 {
		return netip.Addr{}, false
	}
	return slices.MinFunc(usable, func(a, b interfaceAddress) int { return a.drawbacks() - b.drawbacks() }).ip, true
}

// drawbacks has a bit for each, the worst highest.
func (a interfaceAddress) drawbacks() (bits int) {
	for _, has := range []bool{virtualInterface.MatchString(a.name) || a.flags&net.FlagPointToPoint != 0, a.ip.Is6(), !a.ip.IsPrivate()} {
		if bits <<= 1; has {
			bits++
		}
	}
	return bits
}
