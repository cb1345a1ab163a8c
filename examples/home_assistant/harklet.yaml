blueprint:
  name: Harklet voice commands
  description: >-
    Hands the words of each command that a Harklet board hears to Home Assistant's own intents.
    If Home Assistant cannot carry one out, a notification says why.
  domain: automation
  input:
    topic:
      name: Topic
      description: For one board alone, put its number in place of the +.
      default: harklet/+/command
      selector:
        text:
    ignored:
      name: Intents to leave alone
      description: Those of your grammar that your own automations handle.
      default: []
      selector:
        text:
          multiple: true

# In order, so that "on" and then "off" ends off.
mode: queued
max: 20

variables:
  ignored: !input ignored

triggers:
  - trigger: mqtt
    topic: !input topic

conditions:
  - condition: template
    value_template: >-
      {{ trigger.payload_json is defined
         and trigger.payload_json.sentence is defined
         and trigger.payload_json.intent not in ["WAKE"] + ignored }}

actions:
  - action: conversation.process
    data:
      text: "{{ trigger.payload_json.sentence }}"
      language: en
      agent_id: conversation.home_assistant
    response_variable: result
  - if:
      - condition: template
        value_template: "{{ result.response.response_type == 'error' }}"
    then:
      # Notifications are Markdown, and an indented line is shown just as it is.
      - action: persistent_notification.create
        data:
          notification_id: harklet
          title: Harklet
          message: |-
            A command was not carried out.

                Heard: {{ trigger.payload_json.sentence.split() | join(" ") }}
                Answer: {{ result.response.speech.plain.speech.split() | join(" ") }}
