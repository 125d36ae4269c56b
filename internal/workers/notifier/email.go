package notifier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/wneessen/go-mail"

	"countersign/internal/workers/webhook"
)

// EmailConfig names an SMTP server, and who is written to.
type EmailConfig struct {
	Host string `yaml:"host"`
	Port int    `yaml:"port"`
	// TLS is starttls (the default), implicit or none.
	TLS      string   `yaml:"tls"`
	Username string   `yaml:"username"`
	Password string   `yaml:"password"`
	From     string   `yaml:"from"`
	To       []string `yaml:"to"`
}

var tlsModes = map[string]struct {
	option mail.Option
	port   int
}{
	"starttls": {mail.WithTLSPolicy(mail.TLSMandatory), 587},
	"implicit": {mail.WithSSL(), 465},
	"none":     {mail.WithTLSPolicy(mail.NoTLS), 25},
}

func newEmail(c EmailConfig) (channel, error) {
	mode, known := tlsModes[cmp.Or(c.TLS, "starttls")]
	username, usernameErr := webhook.Expand(c.Username)
	password, passwordErr := webhook.Expand(c.Password)
	_, addressErr := c.message(Notification{})
	switch err := cmp.Or(usernameErr, passwordErr, addressErr); {
	case err != nil:
		return nil, err
	case !known:
		return nil, errors.New("tls: it must be starttls, implicit or none")
	case c.Host == "" || len(c.To) == 0:
		return nil, errors.New("it needs host, from and to")
	case c.TLS == "none" && username != "":
		return nil, errors.New("tls: a password is never sent without it")
	}
	options := []mail.Option{mode.option, mail.WithPort(cmp.Or(c.Port, mode.port)), mail.WithTimeout(sendTimeout)}
	if username != "" {
		options = append(options, mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover), mail.WithUsername(username), mail.WithPassword(password))
	}
	client, err := mail.NewClient(c.Host, options...)
	return func(ctx context.Context, n Notification) error {
		message, err := c.message(n)
		if err != nil {
			return err
		}
		return client.DialAndSendWithContext(ctx, message)
	}, err
}

func (c EmailConfig) message(n Notification) (*mail.Msg, error) {
	m := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err := m.From(c.From); err != nil {
		return nil, fmt.Errorf("from: %w", err)
	}
	if err := m.To(c.To...); err != nil {
		return nil, fmt.Errorf("to: %w", err)
	}
	// With the same id in every try, a mailbox can drop a repeat.
	sender := m.GetFrom()[0].Address
	m.SetMessageIDWithValue(n.ID + sender[strings.LastIndex(sender, "@"):])
	m.SetGenHeader("Auto-Submitted", "auto-generated")
	m.Subject("[Countersign] " + n.subject())
	m.SetBodyString(mail.TypeTextPlain, n.subject()+"\n"+n.needs()+"\n"+n.Data.URL+"\n")
	return m, nil
}
