//! XES (IEEE 1849), the XML format of process mining. A trace is a session, and its events are in
//! order.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::gather::Gatherer;
use super::options::LogOptions;
use crate::error::{Error, Result, ensure, error};
use crate::format::text::{Text, line_ends};

/// The attribute that names a trace or an event.
const NAME: &str = "concept:name";

fn invalid(cause: impl std::fmt::Display) -> Error {
    error!("this is not valid XES: {cause}")
}

fn attribute(element: &BytesStart, name: &str) -> Result<Option<String>> {
    let found = element.try_get_attribute(name).map_err(invalid)?;
    let value = found.map(|found| found.normalized_value(XmlVersion::Implicit1_0));
    Ok(value.transpose().map_err(invalid)?.map(Into::into))
}

/// The elements that hold attributes of interest.
#[derive(Clone, Copy, PartialEq)]
enum Element {
    Log,
    /// The values that events have where they give none.
    Defaults,
    Trace,
    Event,
    Other,
}

pub(super) fn read(text: Text, options: LogOptions, gatherer: &mut Gatherer) -> Result<()> {
    if options.session.or(options.time_format).is_some()
        || options.gap.is_some()
        || !options.time_columns().is_empty()
    {
        let error = error!("XES gives its own sessions, and the order of their events");
        return Err(error.with_help("leave out --session, --time, --time-format and --gap"));
    }
    let options =
        options.with_earlier_columns(|key| text.opening.contains(&format!("key=\"{key}\"")));
    let exchange = options.input.zip(options.output);
    if exchange.is_none() && (options.wants_traces || options.input.or(options.output).is_some()) {
        let help =
            "name their attributes with --input-column and --output-column; or pass --unlabelled";
        return Err(
            error!("no attribute is known to hold inputs, or none outputs").with_help(help),
        );
    }
    let keys = match exchange {
        Some((input, output)) => vec![input, output],
        None if options.event.is_empty() => vec![NAME],
        None => Vec::from_iter(options.event.iter().map(String::as_str)),
    };
    let mut reader = Reader::from_reader(text.bytes);
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut path, mut line) = (Vec::new(), Vec::new(), 1);
    let (mut defaults, mut values) = (vec![None; keys.len()], Vec::new());
    let (mut name, mut first_line, mut events) = (String::new(), 0, Vec::new());
    let mut step = |event: Event, line: usize| -> Result<bool> {
        match event {
            Event::Start(element) => {
                let kind = match (path.last(), element.local_name().into_inner()) {
                    (None, "log") => Element::Log,
                    (None, other) => {
                        return Err(invalid(format_args!(
                            "it opens with <{other}>, and not <log>"
                        )));
                    }
                    (Some(Element::Log), "global")
                        if attribute(&element, "scope")?.is_none_or(|scope| scope == "event") =>
                    {
                        Element::Defaults
                    }
                    (Some(Element::Log), "trace") => Element::Trace,
                    (Some(Element::Log), "event") => {
                        return Err(error!("this event is in no trace"));
                    }
                    (Some(Element::Trace), "event") => Element::Event,
                    _ => Element::Other,
                };
                let key = attribute(&element, "key")?;
                let place = keys.iter().position(|known| Some(*known) == key.as_deref());
                match (path.last(), kind, place) {
                    (_, Element::Trace, _) => (name, first_line) = (String::new(), line),
                    (_, Element::Event, _) => values.clone_from(&defaults),
                    (Some(Element::Defaults), _, Some(place)) => {
                        defaults[place] = attribute(&element, "value")?
                    }
                    (Some(Element::Event), _, Some(place)) => {
                        values[place] = attribute(&element, "value")?
                    }
                    (Some(Element::Trace), ..) if key.as_deref() == Some(NAME) => {
                        name = attribute(&element, "value")?.unwrap_or_default()
                    }
                    _ => {}
                }
                path.push(kind);
            }
            Event::End(_) => match path.pop() {
                Some(Element::Event) => {
                    let parts = values.drain(..).zip(&keys).map(|(value, key)| {
                        let lack = || {
                            error!("this event has no {key}")
                                .with_help("name the attribute of the events with --event")
                        };
                        value
                            .filter(|value| !value.trim().is_empty())
                            .ok_or_else(lack)
                    });
                    let parts = parts.collect::<Result<Vec<_>>>()?;
                    match options.wants_traces {
                        true => events.extend(parts),
                        false => {
                            events.push(parts.join(if exchange.is_some() { "/" } else { " " }))
                        }
                    }
                }
                Some(Element::Trace) => gatherer.session(&name, first_line, events.drain(..))?,
                _ => {}
            },
            Event::Eof => {
                ensure!(
                    path.is_empty(),
                    "the file ends before </log>, so it was cut short"
                );
                return Ok(false);
            }
            _ => {}
        }
        Ok(true)
    };
    loop {
        let event = reader.read_event_into(&mut buffer).map_err(invalid);
        if !event
            .and_then(|event| step(event, line))
            .map_err(|error| error.or_on_line(line))?
        {
            break;
        }
        line += line_ends(&buffer);
        buffer.clear();
    }
    gatherer.reading = options.told();
    Ok(())
}
