package catalog

import (
	"database/sql"
	"errors"
	"net/url"
	"sync"

	_ "github.com/jackc/pgx/v5/stdlib" // Registers the driver "pgx".
)

// postgresConnections is well below the 100 that a server allows by default.
const postgresConnections = 8

// postgresPool is one set of connections for any number of open catalogs. It ends when the last of them closes.
type postgresPool struct {
	mu    sync.Mutex
	db    *sql.DB
	users int
}

func (p *postgresPool) borrow(uri string) (db *sql.DB, release func(), err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.users == 0 {
		p.db, err = connectPostgres(uri)
		if err != nil {
			return nil, nil, err
		}
	}
	p.users++
	return p.db, sync.OnceFunc(p.giveBack), nil
}

func (p *postgresPool) giveBack() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.users--
	if p.users == 0 {
		_ = p.db.Close()
	}
}

func connectPostgres(uri string) (*sql.DB, error) {
	u, err := url.Parse(uri)
	if err != nil {
		return nil, errors.New("catalog_uri is not a valid URI")
	}
	query := u.Query()
	if !query.Has("connect_timeout") {
		query.Set("connect_timeout", "30")
	}
	u.Scheme = "postgresql"
	u.RawQuery = query.Encode()
	db, err := sql.Open("pgx", u.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	return db, nil
}
