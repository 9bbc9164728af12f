# What the contract test needs to judge a row on this target.
file.content: {with: {file: [{path: 'C:\sample.conf'}]}}
file.content_base64: {with: {file: [{path: 'C:\sample.conf'}]}}
file.path: {with: {file: [{path: 'C:\sample.conf', content: a}]}}
