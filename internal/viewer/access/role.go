// Package access decides whom the viewer serves, in which role, and in what order they get the engine.
package access

import (
	"context"
	"net/http"
)

// Role says what a client may do. Only a presenter changes the scene.
type Role string

// The roles, as the protocol names them.
const (
	Presenter Role = "presenter"
	Guest     Role = "guest"
)

type roleKey struct{}

// RoleOf returns the role that the guard gave a request.
func RoleOf(r *http.Request) Role {
	if r.Context().Value(roleKey{}) == Presenter {
		return Presenter
	}
	return Guest
}

func withRole(r *http.Request, as Role) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), roleKey{}, as))
}

// PresenterOnly refuses a guest's request.
func PresenterOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if RoleOf(r) != Presenter {
			http.Error(w, "Only the presenter can do this.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
