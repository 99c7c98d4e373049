//! `growthlog serve` as a process: clients that stall, being stopped, and revoking from the command line meanwhile.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::json;

use crate::support::action;
use crate::support::laptop::Laptop;

/// Far longer than any of the server's own limits. It only keeps a failing test from hanging.
const PATIENCE: Duration = Duration::from_secs(90);

struct Server {
    process: Child,
    address: String,
    key: String,
    laptop: Laptop,
}

impl Server {
    /// It may have only 64 files open.
    fn start() -> Self {
        let laptop = Laptop::new();
        let key = laptop.json(&["init"])["key"].as_str().unwrap().to_owned();
        let usual = laptop.command(&[]);
        let mut command = Command::new("/bin/sh");
        command.args(["-c", "ulimit -n 64 && exec \"$0\" serve --listen 127.0.0.1:0"]).arg(usual.get_program());
        command.env_clear().envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let address = line.trim().rsplit("//").next().unwrap().to_owned();
        Self { process, address, key, laptop }
    }

    fn connect(&self, sending: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(sending.as_bytes()).unwrap();
        stream
    }

    /// A `log_action` call that the server has begun, and whose body of `length` bytes it is waiting for.
    fn begin_call(&self, length: usize) -> TcpStream {
        let mut stream = self.connect(&format!(
            "POST /v1/tools/log_action HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {}\r\n\
             connection: close\r\nexpect: 100-continue\r\ncontent-length: {length}\r\n\r\n",
            self.key
        ));
        stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
        stream
    }

    fn post_form(&self, path: &str, cookie: &str, form: &str) -> String {
        let head = format!("POST {path} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\ncookie: {cookie}");
        until_closed(self.connect(&format!("{head}\r\ncontent-length: {}\r\n\r\n{form}", form.len())))
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.id());
        assert!(Command::new("/bin/sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// All that the server sends until it closes the connection.
fn until_closed(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn connections_that_are_silent_idle_or_stalled_are_closed() {
    let server = Server::start();
    let silent = server.connect("");
    let half_headers = server.connect("GET /healthz HTTP/1.1\r\n");
    let idle = server.connect("GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n");
    let no_body = server.begin_call(100);
    assert_eq!([until_closed(silent), until_closed(half_headers)], ["", ""]);
    assert!(until_closed(idle).starts_with("HTTP/1.1 200"));
    assert!(until_closed(no_body).starts_with("HTTP/1.1 408"));
}

#[test]
fn more_silent_connections_than_files_lock_nobody_out() {
    let server = Server::start();
    let body = action(json!({})).to_string();
    let mut under_way = server.begin_call(body.len());
    let _silent: Vec<_> = (0..80).map(|_| server.connect("")).collect();
    let health = server.connect("GET /healthz HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n");
    assert!(until_closed(health).starts_with("HTTP/1.1 200"));
    // Had the room come only from the silent connections timing out, this call would have timed out before them.
    under_way.write_all(body.as_bytes()).unwrap();
    assert!(until_closed(under_way).starts_with("HTTP/1.1 200"));
}

#[test]
fn a_signal_lets_a_call_finish_and_does_not_wait_for_a_stalled_client() {
    for signal in ["TERM", "INT"] {
        let mut server = Server::start();
        let body = action(json!({})).to_string();
        let idle = server.connect("");
        let stalled = server.begin_call(100);
        let mut under_way = server.begin_call(body.len());
        server.signal(signal);
        assert_eq!(until_closed(idle), "");
        under_way.write_all(body.as_bytes()).unwrap();
        assert!(until_closed(under_way).starts_with("HTTP/1.1 200"));
        assert_eq!(until_closed(stalled), "");
        assert!(server.process.wait().unwrap().success(), "{signal}");
        assert_eq!(server.laptop.json(&["call", "list_actions"])["actions"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn key_revoke_lists_what_the_key_made_and_keeps_what_it_is_told_to() {
    let server = Server::start();
    let signed_in = server.post_form("/console/sign-in", "", &format!("key={}", server.key));
    let cookie = signed_in.split("set-cookie: ").nth(1).unwrap().split(';').next().unwrap();
    for name in ["Site", "Laptop"] {
        server.post_form("/console/settings", cookie, &format!("do=key&name={name}&scope=write"));
    }
    let laptop = &server.laptop;
    let keys = laptop.json(&["key", "list"]);
    let [owner, site, other] = [0, 1, 2].map(|index| keys[index]["id"].as_str().unwrap());
    assert_eq!(keys[1]["made_by"], owner);
    let live = || [0, 1, 2].map(|index| laptop.json(&["key", "list"])[index]["revoked_at"].is_null());

    let listed = laptop.run(&["key", "revoke", owner, "--dry-run"]).err;
    assert!(listed.contains("Site") && listed.contains("Laptop"), "{listed}");
    assert!(laptop.run(&["key", "revoke", owner, "--keep", "key_typo"]).err.contains("Nothing was revoked"));
    assert_eq!(live(), [true, true, true]);
    assert_eq!(laptop.json(&["key", "revoke", owner, "--keep", site])["dependents"], json!([other]));
    assert_eq!(live(), [false, true, false]);
}
