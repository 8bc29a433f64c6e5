{% load core static %}const SITE = {{ site|safe }};
importScripts("{% static 'home_screen/device.js' %}", "{% static 'home_screen/worker.js' %}");
{% slot "service_worker" %}
