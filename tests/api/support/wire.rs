//! The seam between the SDK and the engine. It counts what passes, and adds what only real DynamoDB does:
//! transactions that conflict, throttling, lost replies, stale connections, partial batches, lagging indexes, and
//! queries that see half a transaction.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use growthlog::store::embedded::Engine;
use growthlog::store::{NoReply, Reply, Store};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Applied, but the reply never comes back.
    LoseReply,
    /// Applied, and then nothing is heard: the moment at which to kill a call.
    ApplyAndHang,
    Hang,
    ServerError,
    Throttle,
    /// A transaction is cancelled, with throttling as the reason.
    ThrottleInside,
    /// Another transaction holds the item at this position, counted round.
    Conflict(usize),
    /// A batch or a query does only its first item, and says that there is more.
    Partial,
    /// The connection had gone stale. The request fails at once and is not applied, but the store can't know that.
    StaleConnection,
    /// No connection could be made, so the request is known not to have been sent.
    NeverSent,
    /// A transaction is told that an earlier try under its token is still running.
    InProgress,
    /// A query finds the events as they were before the latest transaction that wrote any, while every other read
    /// sees all of that transaction. Other operations pass as usual.
    HalfTransaction,
    /// The role lacks a permission.
    AccessDenied,
}

/// What was asked of the store.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// In sequence: requests that are under way together count as one.
    pub trips: usize,
    /// The most requests in one trip. On a cold function each is a TLS handshake.
    pub at_once: usize,
    pub write_units: f64,
    pub read_units: f64,
    pub operations: Vec<String>,
}

type Faults = Box<dyn FnMut(&str, &Value) -> Option<Fault> + Send>;

pub struct Wire {
    engine: Engine,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    faults: Option<Faults>,
    tally: Tally,
    /// How many requests the tally has for each trip.
    requests_in_trip: HashMap<usize, usize>,
    held: HashSet<String>,
    /// Answers queries of indexes, and has seen only the writes that are not in `unindexed`.
    lagging: Option<Engine>,
    unindexed: Vec<(String, Value)>,
    /// The events that the latest transaction on events wrote, as they were before it.
    earlier_events: Vec<Image>,
}

/// An item's key, and the item if there is one.
struct Image {
    key: Value,
    item: Option<Value>,
}

impl Wire {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { engine: Engine::in_memory().unwrap(), state: Mutex::default() })
    }

    pub fn store(self: &Arc<Self>) -> Store {
        let wire = self.clone();
        Store::in_process(move |operation, body| wire.clone().answer(operation, body))
    }

    /// `faults` is asked about each request, with its operation and body.
    pub fn inject(&self, faults: impl FnMut(&str, &Value) -> Option<Fault> + Send + 'static) {
        self.state().faults = Some(Box::new(faults));
    }

    /// The next requests of one operation meet these faults, in order.
    pub fn fail_next(&self, operation: &'static str, faults: &[Fault]) {
        let mut faults = Vec::from(faults).into_iter();
        self.inject(move |asked, _| (asked == operation).then(|| faults.next()).flatten());
    }

    /// Every transaction that deletes an item fails.
    pub fn fail_deletions(&self) {
        self.inject(|_, request| {
            let writes = request["TransactItems"].as_array()?;
            writes.iter().any(|write| write["Delete"].is_object()).then_some(Fault::ServerError)
        });
    }

    pub fn heal(&self) {
        self.state().faults = None;
    }

    /// Since it was last taken.
    pub fn take_tally(&self) -> Tally {
        let mut state = self.state();
        let at_once = state.requests_in_trip.drain().map(|(_, requests)| requests).max().unwrap_or_default();
        Tally { at_once, ..std::mem::take(&mut state.tally) }
    }

    /// Returns once the tally has a transaction, even one that hangs. It empties the tally meanwhile.
    pub async fn wait_for_transaction(&self) {
        while !self.take_tally().operations.contains(&"TransactWriteItems".into()) {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }

    /// Brings the indexes up to date, and then holds them there.
    pub fn freeze_indexes(&self) {
        let mut state = self.state();
        let writes = std::mem::take(&mut state.unindexed);
        let lagging = state.lagging.get_or_insert_with(|| Engine::in_memory().unwrap());
        writes.iter().for_each(|(operation, request)| _ = lagging.answer(operation, request.to_string().as_bytes()));
    }

    /// Every item in the table, as DynamoDB's JSON.
    pub fn items(&self) -> Vec<Value> {
        let (mut items, mut request) = (Vec::new(), json!({ "TableName": "growthlog" }));
        loop {
            let mut page = self.ask("Scan", &request);
            items.append(page["Items"].as_array_mut().unwrap());
            let Some(last) = page.get("LastEvaluatedKey") else { return items };
            request["ExclusiveStartKey"] = last.clone();
        }
    }

    /// Writes an item, in DynamoDB's JSON, behind the store's back.
    pub fn put(&self, item: &Value) {
        self.put_back(&Image { key: Value::Null, item: Some(item.clone()) });
    }

    /// Asks the engine directly.
    pub fn ask(&self, operation: &str, request: &Value) -> Value {
        serde_json::from_str(&self.engine.answer(operation, request.to_string().as_bytes()).body).unwrap()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub async fn answer(self: Arc<Self>, operation: String, body: Vec<u8>) -> Result<Reply, NoReply> {
        let request: Value = serde_json::from_slice(&body).unwrap();
        let keys = written_keys(&operation, &request);
        let (trip, fault, hold) = {
            let mut state = self.state();
            let busy = keys.iter().position(|key| state.held.contains(key)).map(Fault::Conflict);
            let fault = busy.or_else(|| state.faults.as_mut()?(&operation, &request));
            let hold = if operation == "TransactWriteItems" && busy.is_none() { keys.clone() } else { Vec::new() };
            state.held.extend(hold.clone());
            (state.tally.trips + 1, fault, Hold(&self, hold))
        };
        // Lets requests that were sent together all start before any of them ends.
        for _ in 0..3 {
            tokio::task::yield_now().await;
        }
        let reply = match fault {
            None | Some(Fault::LoseReply | Fault::ApplyAndHang) => Some(self.apply(&operation, request)),
            Some(Fault::Partial) => Some(self.apply_part(&operation, request)),
            Some(Fault::HalfTransaction) => Some(self.apply_before_latest_events(&operation, request)),
            Some(Fault::Hang | Fault::StaleConnection | Fault::NeverSent) => None,
            Some(fault) => Some(refusal(fault, &operation, keys.len())),
        };
        drop(hold);
        {
            let mut state = self.state();
            *state.requests_in_trip.entry(trip).or_default() += 1;
            state.tally.trips = state.tally.trips.max(trip);
            state.tally.operations.push(operation);
        }
        match fault {
            Some(Fault::Hang | Fault::ApplyAndHang) => std::future::pending().await,
            Some(Fault::LoseReply | Fault::StaleConnection) => Err(NoReply::Lost("connection reset".into())),
            _ => reply.ok_or_else(|| NoReply::NeverSent("connection refused".into())),
        }
    }

    fn apply(&self, operation: &str, mut request: Value) -> Reply {
        let mut state = self.state();
        let is_read = matches!(operation, "BatchGetItem" | "Query");
        request["ReturnConsumedCapacity"] = "INDEXES".into();
        let earlier_events: Vec<_> = event_keys(&request).into_iter().map(|key| self.image(key)).collect();
        let engine = state.lagging.as_ref().filter(|_| request.get("IndexName").is_some()).unwrap_or(&self.engine);
        let reply = engine.answer(operation, request.to_string().as_bytes());
        let used = serde_json::from_str::<Value>(&reply.body).unwrap()["ConsumedCapacity"].take();
        let units: f64 =
            used.as_array().unwrap_or(&vec![used.clone()]).iter().filter_map(|it| it["CapacityUnits"].as_f64()).sum();
        *if is_read { &mut state.tally.read_units } else { &mut state.tally.write_units } += units;
        if !is_read && reply.status == 200 {
            state.unindexed.push((operation.to_owned(), request));
        }
        if !earlier_events.is_empty() && reply.status == 200 {
            state.earlier_events = earlier_events;
        }
        reply
    }

    /// Takes the latest writes to events back for the length of one query.
    fn apply_before_latest_events(&self, operation: &str, request: Value) -> Reply {
        if operation != "Query" {
            return self.apply(operation, request);
        }
        let earlier = std::mem::take(&mut self.state().earlier_events);
        let current: Vec<_> = earlier.iter().map(|image| self.image(image.key.clone())).collect();
        earlier.iter().for_each(|image| self.put_back(image));
        let reply = self.apply(operation, request);
        current.iter().for_each(|image| self.put_back(image));
        self.state().earlier_events = earlier;
        reply
    }

    fn image(&self, key: Value) -> Image {
        let found = self.ask("BatchGetItem", &json!({ "RequestItems": { "growthlog": { "Keys": [key] } } }));
        Image { key, item: found["Responses"]["growthlog"].get(0).cloned() }
    }

    fn put_back(&self, image: &Image) {
        let write = match &image.item {
            Some(item) => json!({ "PutRequest": { "Item": item } }),
            None => json!({ "DeleteRequest": { "Key": image.key } }),
        };
        let reply = self.ask("BatchWriteItem", &json!({ "RequestItems": { "growthlog": [write] } }));
        assert!(reply.get("__type").is_none(), "{reply}");
    }

    fn apply_part(&self, operation: &str, mut request: Value) -> Reply {
        let (list, leftover) = match operation {
            "BatchGetItem" => ("/growthlog/Keys", "UnprocessedKeys"),
            "BatchWriteItem" => ("/growthlog", "UnprocessedItems"),
            "Query" => {
                request["Limit"] = 1.into();
                return self.apply(operation, request);
            }
            _ => return self.apply(operation, request),
        };
        let mut left = request["RequestItems"].clone();
        let rest = request["RequestItems"].pointer_mut(list).unwrap().as_array_mut().unwrap().split_off(1);
        let mut reply: Value = serde_json::from_str(&self.apply(operation, request).body).unwrap();
        if !rest.is_empty() {
            *left.pointer_mut(list).unwrap() = rest.into();
            reply[leftover] = left;
        }
        Reply { status: 200, body: reply.to_string() }
    }
}

/// A transaction's items, let go even if its caller is killed.
struct Hold<'a>(&'a Wire, Vec<String>);

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        self.0.state().held.retain(|key| !self.1.contains(key));
    }
}

fn written_keys(operation: &str, request: &Value) -> Vec<String> {
    let key = |write: &Value| {
        let item = write.get("Key").unwrap_or(&write["Item"]);
        format!("{} {}", item["pk"], item["sk"])
    };
    match operation {
        "UpdateItem" => vec![key(request)],
        "TransactWriteItems" => request["TransactItems"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|it| it.as_object().unwrap().values())
            .map(key)
            .collect(),
        _ => Vec::new(),
    }
}

/// The keys of the events that a transaction writes.
fn event_keys(request: &Value) -> Vec<Value> {
    let mut keys = Vec::new();
    for write in request["TransactItems"].as_array().into_iter().flatten() {
        let write = write.as_object().unwrap().values().next().unwrap();
        let item = write.get("Key").unwrap_or(&write["Item"]);
        let sort_key = item["sk"]["S"].as_str().unwrap();
        if sort_key.starts_with("A#") || sort_key.starts_with("B#") {
            keys.push(json!({ "pk": item["pk"], "sk": item["sk"] }));
        }
    }
    keys
}

fn refusal(fault: Fault, operation: &str, items: usize) -> Reply {
    let cancelled = |at: usize, code: &str| {
        let reasons = (0..items).map(|position| json!({ "Code": if position == at % items { code } else { "None" } }));
        (400, "TransactionCanceledException", reasons.collect())
    };
    let (status, kind, reasons) = match (fault, operation) {
        (Fault::Conflict(at), "TransactWriteItems") => cancelled(at, "TransactionConflict"),
        (Fault::ThrottleInside, "TransactWriteItems") => cancelled(0, "ThrottlingError"),
        (Fault::Conflict(_), "UpdateItem") => (400, "TransactionConflictException", Value::Null),
        (Fault::InProgress, "TransactWriteItems") => (400, "TransactionInProgressException", Value::Null),
        (Fault::AccessDenied, _) => {
            let message = format!("User: role/growthlog is not authorized to perform: dynamodb:{operation}");
            let body = json!({ "__type": "com.amazon.coral.service#AccessDeniedException", "Message": message });
            return Reply { status: 400, body: body.to_string() };
        }
        (Fault::ServerError, _) => (500, "InternalServerError", Value::Null),
        _ => (400, "ThrottlingException", Value::Null),
    };
    let body = json!({ "__type": format!("com.amazonaws.dynamodb.v20120810#{kind}"), "CancellationReasons": reasons });
    Reply { status, body: body.to_string() }
}
