package console

import (
	"countersign/engine/api"
	"countersign/evidence"
)

func init() {
	get("/admin/keys", forAdmins((*Console).listKeys))
	post("/admin/keys", forAdmins((*Console).createKey))
	post("/admin/key-revocation", forAdmins((*Console).revokeKey))
}

var keyRoleMeanings = map[string]string{
	evidence.RoleAgent:     "Runs, answers, proposes and takes grants",
	evidence.RoleSource:    "A system of record: supplies cases and documents",
	evidence.RoleAuditor:   "Reads and exports every case",
	evidence.RoleEvaluator: "Reads every run, and labels it",
	evidence.RoleAdmin:     "Creates and revokes keys, and halts grants",
	evidence.RoleGateway:   "With agent: its tool events count as observed",
	evidence.RoleMonitor:   "Reads the metrics, and nothing else",
}

const daySeconds = 24 * 60 * 60

func (c *Console) listKeys(v *visit) error {
	changes, err := c.changesOfLog(v)
	if err != nil {
		return err
	}
	var usable, ended []api.Key
	now := c.engine.Now()
	for next := new(""); next != nil; {
		page, err := c.engine.ListKeys(v.ctx, v.caller, &api.Page{Cursor: *next, Limit: 500})
		if err != nil {
			return err
		}
		for _, key := range page.Items {
			if key.Revoked != 0 || key.Expires != 0 && key.Expires <= now {
				ended = append(ended, key)
			} else {
				usable = append(usable, key)
			}
		}
		next = page.Next
	}
	return c.adminPage(v, "API keys", changes, keysPage(newestFirst(usable), newestFirst(ended)))
}

// createKey answers with the token, which is in no address and is never stored.
func (c *Console) createKey(v *visit) error {
	request := &api.KeyRequest{Name: v.field("name"), Roles: v.r.PostForm["role"]}
	if len(request.Roles) == 0 {
		return api.Invalid("", "choose at least one role")
	}
	if v.field("days") != "" {
		days := v.number("days")
		if days < 1 || days > 3650 {
			return api.Invalid("", "a key lasts from 1 to 3650 days, or until it is revoked")
		}
		request.Expires = c.engine.Now().AddSeconds(int64(days) * daySeconds)
	}
	key, err := c.engine.CreateKey(v.ctx, v.caller, request)
	if err != nil {
		return err
	}
	if v.fromScript() {
		return v.fragment(newToken(key))
	}
	return c.adminPage(v, "API keys", "", newToken(key))
}

func (c *Console) revokeKey(v *visit) error {
	if _, err := c.engine.RevokeKey(v.ctx, v.caller, &api.ByID{ID: v.field("name")}); err != nil {
		return err
	}
	return v.goTo("/admin/keys")
}
