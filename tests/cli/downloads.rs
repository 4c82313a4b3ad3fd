//! Pretrained models from a hub that misbehaves.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use crate::shell::Shell;
use crate::styles::reference;

#[derive(Clone, Copy)]
enum Reply {
    Whole,
    Cut,
    Stall,
    Page,
    Status(u16),
    /// To the same file under another name, on the host of this name.
    Redirect(&'static str),
}

/// Serves a folder of `tests/reference` as any model.
struct Hub {
    shell: Shell,
    port: u16,
    /// The name of each file asked for, with `+` after it if the token came too.
    asked: Arc<Mutex<Vec<String>>>,
}

impl Hub {
    /// The first requests get `replies`, and the rest their files.
    fn new(folder: &'static str, replies: &[Reply]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, asked) = (
            listener.local_addr().unwrap().port(),
            Arc::new(Mutex::new(Vec::new())),
        );
        let (log, mut replies) = (Arc::clone(&asked), Vec::from(replies).into_iter());
        std::thread::spawn(move || {
            let mut stalled = Vec::new();
            for mut client in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&client).lines().map_while(Result::ok);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let name = head[0]
                    .split(' ')
                    .nth(1)
                    .unwrap()
                    .rsplit('/')
                    .next()
                    .unwrap();
                let has_token = head.iter().any(|line| line.ends_with("Bearer made-up"));
                log.lock()
                    .unwrap()
                    .push(format!("{name}{}", if has_token { "+" } else { "" }));
                let reply = replies.next().unwrap_or(Reply::Whole);
                answer(&mut client, reply, folder, name, port);
                stalled.extend(matches!(reply, Reply::Stall).then_some(client));
            }
            drop(stalled);
        });
        Self {
            shell: Shell::new(),
            port,
            asked,
        }
    }

    /// What `prompt` writes to stderr if it fails, and the files that it asked for.
    fn prompt(&self, settings: &[(&str, &str)]) -> (Option<String>, String) {
        self.prompt_model("t5-tiny", settings)
    }

    fn prompt_model(&self, model: &str, settings: &[(&str, &str)]) -> (Option<String>, String) {
        let line = format!("prompt copy --lm {model} --at 1 --count 1");
        let mut command = self.shell.command(&line);
        let done = command
            .env_clear()
            .env("HF_ENDPOINT", format!("http://127.0.0.1:{}", self.port))
            .env("HOME", self.shell.path("home"))
            .env("HF_HOME", self.shell.path("cache"))
            .envs(settings.iter().copied())
            .output()
            .unwrap();
        let failure = (!done.status.success()).then(|| String::from_utf8(done.stderr).unwrap());
        (
            failure,
            std::mem::take(&mut *self.asked.lock().unwrap()).join(" "),
        )
    }
}

fn answer(client: &mut TcpStream, reply: Reply, folder: &str, name: &str, port: u16) {
    let file = std::fs::read(reference(&format!("{folder}/{name}")));
    let (status, extra, body) = match (reply, file) {
        (Reply::Page, _) => (200, String::new(), b"<html>Sign in</html>".to_vec()),
        (Reply::Status(status), _) => (status, String::new(), Vec::new()),
        (Reply::Redirect(host), _) => (
            307,
            format!("Location: http://{host}:{port}/moved/{name}\r\n"),
            Vec::new(),
        ),
        (_, Ok(body)) => (200, String::new(), body),
        (_, Err(_)) => (404, String::new(), Vec::new()),
    };
    let head = format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\n{extra}Content-Length: {}\r\n\r\n",
        body.len()
    );
    let sent = if matches!(reply, Reply::Cut | Reply::Stall) {
        100
    } else {
        body.len()
    };
    client
        .write_all(&[head.as_bytes(), &body[..sent]].concat())
        .unwrap();
}

#[test]
fn a_download_is_tried_again_and_then_kept() {
    let hub = Hub::new(
        "t5",
        &[
            Reply::Status(503),
            Reply::Whole,
            Reply::Stall,
            Reply::Whole,
            Reply::Cut,
        ],
    );
    let twice =
        "config.json config.json tokenizer.json tokenizer.json model.safetensors model.safetensors";
    assert_eq!(
        hub.prompt(&[("HF_HUB_DOWNLOAD_TIMEOUT", "2")]),
        (None, twice.into())
    );
    assert_eq!(hub.prompt(&[]), (None, String::new()));
}

#[test]
fn a_failed_download_names_its_file_and_leaves_nothing() {
    for (replies, cause) in [
        (&[Reply::Cut; 4][..], "the last of 4 tries"),
        (&[Reply::Page], "a page such as a proxy's"),
        (&[Reply::Status(401)], "HF_TOKEN"),
        (&[Reply::Status(404)], "no such file"),
    ] {
        let hub = Hub::new("t5", replies);
        let (failure, asked) = hub.prompt(&[]);
        let failure = failure.unwrap();
        assert!(
            failure.contains("config.json of google-t5/t5-tiny") && failure.contains(cause),
            "{failure}"
        );
        assert_eq!(asked.split(' ').count(), replies.len());
        assert!(
            !hub.shell
                .path("cache/nerode/google-t5--t5-tiny/config.json")
                .exists()
        );
    }
}

#[test]
fn the_token_follows_a_redirect_only_on_the_same_host() {
    let hub = Hub::new(
        "t5",
        &[
            Reply::Redirect("127.0.0.1"),
            Reply::Whole,
            Reply::Redirect("localhost"),
        ],
    );
    let asked = "config.json+ config.json+ tokenizer.json+ tokenizer.json model.safetensors+";
    assert_eq!(hub.prompt(&[("HF_TOKEN", "made-up")]), (None, asked.into()));
}

#[test]
fn offline_nothing_is_asked_and_either_cache_serves() {
    let (hub, offline) = (Hub::new("llama3", &[]), [("HF_HUB_OFFLINE", "1")]);
    let (failure, asked) = hub.prompt(&offline);
    assert!(failure.unwrap().contains("HF_HUB_OFFLINE is set") && asked.is_empty());
    let (failure, asked) = hub.prompt(&[]);
    assert!(
        failure.is_none() && asked.contains("index.json model-00001-of-"),
        "{failure:?} {asked}"
    );

    hub.shell
        .write("cache/nerode/google-t5--t5-tiny/config.json", "<html>");
    assert_eq!(hub.prompt(&[]), (None, "config.json".into()));

    let theirs = hub.shell.path("cache/hub/models--google-t5--t5-tiny");
    for folder in ["refs", "snapshots"] {
        std::fs::create_dir_all(theirs.join(folder)).unwrap();
    }
    std::fs::write(theirs.join("refs/main"), "abc").unwrap();
    std::fs::rename(
        hub.shell.path("cache/nerode/google-t5--t5-tiny"),
        theirs.join("snapshots/abc"),
    )
    .unwrap();
    assert_eq!(hub.prompt(&offline), (None, String::new()));
}

#[test]
fn a_mistyped_folder_or_a_file_is_never_sent_to_the_hub() {
    let hub = Hub::new("t5", &[]);
    for folder in ["models/private", "t5-tuned"] {
        std::fs::create_dir_all(hub.shell.path(folder)).unwrap();
        hub.shell.write(&format!("{folder}/config.json"), "{}");
    }
    for (model, cause) in [
        ("models/privat", "though there is models"),
        ("modles/private", "though there is models/private"),
        ("t5-tunde", "though there is t5-tuned"),
        ("private", "there is no folder private"),
        ("gru.pt", "is a file"),
        ("t5-tuned/config.json", "is a file"),
        ("./private", "neither a folder nor"),
    ] {
        let (failure, asked) = hub.prompt_model(model, &[]);
        let failure = failure.unwrap();
        assert!(failure.contains(cause), "{failure}");
        assert_eq!(asked, "", "{model}");
    }
    assert_eq!(hub.prompt_model("hf://models/public", &[]).0, None);
}

#[test]
fn the_saved_login_is_sent_unless_that_is_forbidden() {
    let moved = [("HF_HOME", ""), ("XDG_CACHE_HOME", "~/moved")];
    let forbidden = ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "true");
    for (folder, settings, is_sent) in [
        ("cache", &[][..], true),
        ("home/.cache/huggingface", &moved[..1], true),
        ("home/moved/huggingface", &moved, true),
        ("cache", &[("HF_TOKEN_PATH", "absent")], false),
        ("cache", &[forbidden], false),
        ("cache", &[forbidden, ("HF_TOKEN", "made-up")], false),
    ] {
        let hub = Hub::new("t5", &[]);
        std::fs::create_dir_all(hub.shell.path(folder)).unwrap();
        hub.shell.write(&format!("{folder}/token"), "made-up\n");
        let (failure, asked) = hub.prompt(settings);
        assert_eq!(
            (failure, asked.contains('+')),
            (None, is_sent),
            "{settings:?}"
        );
        assert!(hub.shell.path(folder).join("nerode").is_dir(), "{folder}");
    }
}
